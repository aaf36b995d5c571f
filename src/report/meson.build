sources += files(
  'cells.c',
  'table.c',
  'writer.c',
)
