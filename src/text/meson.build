sources += files(
  'bpe.c',
  'cld2.cpp',
  'clean.c',
  'language.c',
  'roles.c',
  'sentences.c',
  'tokenizer.c',
  'vocabulary.c',
  'wordpiece.c',
  'words.c',
)
