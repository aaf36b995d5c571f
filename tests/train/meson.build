test_sources += files('test_gradients.c')
test_sources += files('test_word_network.c')
test_sources += files(
  'test_gradients.c',
  'test_evaluate.c',
  'test_tables.c',
  'test_text_recipes.c',
)
