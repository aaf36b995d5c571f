test_sources += files('test_shard.c')
