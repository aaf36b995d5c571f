test_sources += files('test_gradients.c')
