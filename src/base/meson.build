sources += files(
  'error.c',
  'file.c',
  'json.c',
  'memory.c',
  'numbering.c',
  'observer.c',
  'paths.c',
  'pool.c',
  'quantile.c',
  'row_file.c',
  'spool.c',
  'values.c',
)
