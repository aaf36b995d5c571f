test_sources += files(
  'test_eval.c',
)
