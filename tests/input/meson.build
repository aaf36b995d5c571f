test_sources += files(
  'records.c',
  'test_chats.c',
  'test_dates.c',
  'test_erisk.c',
  'test_reddit.c',
  'test_streams.c',
  'test_tables.c',
  'test_workbooks.c',
)
