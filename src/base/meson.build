sources += files(
  'error.c',
  'file.c',
  'json.c',
  'memory.c',
  'observer.c',
  'paths.c',
  'pool.c',
  'row_file.c',
  'spool.c',
  'values.c',
)
