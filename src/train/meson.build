sources += files(
  'checkpoint.c',
  'dataset.c',
  'finetune.c',
  'loop.c',
  'objective.c',
  'predictor.c',
  'recipe.c',
  'schedule.c',
  'outputs.c',
)
