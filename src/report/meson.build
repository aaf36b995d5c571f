sources += files(
  'assets.c',
  'axis.c',
  'cells.c',
  'chart.c',
  'page.c',
  'table.c',
  'writer.c',
  'analysis_columns.c',
  'npy.c',
  'analysis_digest.c',
  'analysis_page.c',
)
