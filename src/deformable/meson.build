engine_sources += files(
  'aerodynamics.c',
  'bends.c',
  'deformable_def.c',
  'fabric.c',
  'layout.c',
  'lookup.c',
  'neighbours.c',
  'particle_constraints.c',
  'tear.c',
)
