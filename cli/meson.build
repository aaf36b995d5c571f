command_sources += files(
  'main.c',
  'options.c',
  'progress.c',
  'voice.c',
  'train.c',
  'recipes.c',
)
