sources += files(
  'alignment.c',
  'clips.c',
  'estimator.c',
  'interview.c',
  'participant.c',
  'recognised.c',
  'result.c',
  'sound.c',
  'transcriber.c',
  'unnamed.c',
  'utterances.c',
  'words.c',
)
