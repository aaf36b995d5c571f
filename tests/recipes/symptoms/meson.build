test_sources += files(
  'test_recipe.c',
  'test_student.c',
)
