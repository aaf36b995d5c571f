test_sources += files(
  'test_page.c',
  'test_writer.c',
)
