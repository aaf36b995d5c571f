test_sources += files('test_api.c')
