engine_sources += files(
  'bodies.c',
  'body_def.c',
  'motion.c',
  'shared_defs.c',
)
