engine_sources += files(
  'deformables.c',
  'items.c',
  'language.c',
  'worlds.c',
)
