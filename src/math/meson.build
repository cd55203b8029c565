engine_sources += files(
  'elementary.c',
  'matrix.c',
  'quaternion.c',
  'simd.c',
)
