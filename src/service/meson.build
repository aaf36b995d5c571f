sources += files(
  'engine.c',
  'request.c',
  'request_file.c',
  'request_options.c',
)
