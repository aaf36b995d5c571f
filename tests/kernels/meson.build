test_sources += files(
  'test_gemm.c',
  'test_instruction_sets.c',
)
test_programs += executable('compare', 'compare.c', dependencies: core, build_by_default: false)
