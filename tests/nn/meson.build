test_sources += files('test_encoder.c')
