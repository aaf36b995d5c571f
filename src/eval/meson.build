sources += files(
  'bootstrap.c',
  'groups.c',
  'metrics.c',
  'summary.c',
  'validation.c',
  'label_summary.c',
)
