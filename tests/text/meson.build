test_sources += files(
  'test_clean.c',
  'test_language.c',
  'test_sentences.c',
  'test_tokenizer.c',
)
