test_sources += files(
  'test_file.c',
  'test_json.c',
  'test_pool.c',
  'test_spool.c',
)
