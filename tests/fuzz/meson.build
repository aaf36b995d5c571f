fuzz_sources = files(
  'fuzz.c',
  'tensors.c',
)
test_sources += [fuzz_sources, files('replay.c')]
fuzzer_main = files('libfuzzer.c')
