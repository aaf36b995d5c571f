sources += files(
  'analyzer.c',
  'calibration.c',
  'conversations.c',
  'corpus.c',
  'embedder.c',
  'explain.c',
  'predictions.c',
  'recipe.c',
  'rows.c',
  'finder.c',
  'symptoms.c',
  'variation.c',
)
