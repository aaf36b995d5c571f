test_sources += files('test_command.c', 'test_shard.c')
