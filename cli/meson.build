command_sources += files(
  'main.c',
  'model.c',
  'listen.c',
  'options.c',
  'progress.c',
  'voice.c',
  'train.c',
  'recipes.c',
  'analyze.c',
  'embed.c',
  'chunks.c',
)
