sources += files(
  'bpe.c',
  'cld2.cc',
  'clean.c',
  'language.c',
  'pieces.c',
  'roles.c',
  'sentences.c',
  'speech.c',
  'tokenizer.c',
  'wordpiece.c',
  'words.c',
)
