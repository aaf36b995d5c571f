fuzz_sources = files(
  'chats.c',
  'erisk.c',
  'fuzz.c',
  'readers.c',
  'rules.c',
  'scales.c',
  'tables.c',
  'transcripts.c',
  'xlsx.c',
  'edits.c',
  'fuzz.c',
  'models.c',
  'text.c',
  'tensors.c',
)
test_sources += [fuzz_sources, files('replay.c', 'test_properties.c')]
fuzzer_main = files('libfuzzer.c')
