sources += files(
  'bpe.c',
  'cld2.cpp',
  'clean.c',
  'language.c',
  'pieces.c',
  'roles.c',
  'sentences.c',
  'tokenizer.c',
  'wordpiece.c',
  'words.c',
)
