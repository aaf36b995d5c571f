test_sources += files(
  'reference.c',
  'test_learners.c',
  'test_unsupervised.c',
)
