test_sources += files(
  'test_audio.c',
  'test_features.c',
  'test_rows.c',
  'test_summary.c',
  'vowel.c',
)
