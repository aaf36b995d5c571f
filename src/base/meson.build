sources += files(
  'error.c',
  'file.c',
  'json.c',
  'memory.c',
  'observer.c',
  'paths.c',
  'pool.c',
  'spool.c',
)
