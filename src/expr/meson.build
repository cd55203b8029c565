engine_sources += files(
  'compile.c',
  'evaluate.c',
  'functions.c',
  'interpolate.c',
  'parse.c',
  'value.c',
)
