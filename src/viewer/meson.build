engine_sources += files(
  'gap.c',
  'html.c',
  'page.c',
  'recording.c',
  'recording_pack.c',
  'sweep_page.c',
)

# The page and three.js are compiled into the program, so an installed copy needs neither.
three = '/usr/share/javascript/three'
if not import('fs').exists(three / 'three.min.js')
  error('three.js is missing: install the package libjs-three')
endif

embed_page = find_program(meson.project_source_root() / 'tools/embed')
page_files = files(
  'page/bodies.js',
  'page/brush.js',
  'page/colors.js',
  'page/deformables.js',
  'page/dom.js',
  'page/framing.js',
  'page/history.js',
  'page/joints.js',
  'page/main.js',
  'page/model.js',
  'page/overlays.js',
  'page/page.css',
  'page/page.html',
  'page/panel.js',
  'page/player.js',
  'page/plot.js',
  'page/run.js',
  'page/shapes.js',
  'page/stage.js',
  'page/sweep.js',
  'page/view.js',
)
three_files = files(three / 'three.min.js', three / 'examples/js/controls/OrbitControls.js')

foreach name, inputs : {'page_files': page_files, 'three_files': three_files}
  generated_sources += custom_target(input: inputs, output: name + '.c',
    command: [embed_page, '@OUTPUT@', 'ps_' + name, '@INPUT@'])
endforeach
