source_root = include_directories('.')
list = 'cd "$0" && find . "$@" | sort'
here = meson.current_source_dir()
engine_sources = files(run_command('sh', '-c', list, here, '(', '-name', '*.c', '-o', '-name', '*.cpp', ')',
  '!', '-path', './cli/*', '!', '-name', '*_kernels.c', check: true).stdout().split())
kernel_sources = files(run_command('sh', '-c', list, here, '-name', '*_kernels.c', check: true).stdout().split())
cli_sources = files(run_command('sh', '-c', list, here, '-path', './cli/*.c', check: true).stdout().split())

# The shipped scenes go into the program, for `physsim example`.
scene_folder = meson.project_source_root() / 'scenes'
example_files = []
foreach name : run_command('sh', '-c', list, scene_folder, '-maxdepth', '1', '-name', '[!_]*.yaml',
                           check: true).stdout().split()
  example_files += files(scene_folder / name)
endforeach
cli_sources += custom_target(input: example_files, output: 'example_files.c',
  command: [find_program(meson.project_source_root() / 'tools/embed'), '@OUTPUT@',
            'ps_example_files', '@INPUT@'])

generated_sources = []
subdir('viewer')
generated_sources += custom_target(input: '../schemas/trajectory.schema.json',
  output: 'schema_files.c', command: [embed_page, '@OUTPUT@', 'ps_schema_files', '@INPUT@'])

# Each *_kernels.c is compiled twice from one text; math/simd.h picks a copy at run time.
kernels = []
foreach name, flags : {'baseline': [], 'avx2': ['-mavx2']}
  if get_option('fuzz')
    flags += '-fno-sanitize=all' # they parse nothing, and clang takes minutes to instrument them
  elif name == 'avx2' and get_option('optimization') == '2'
    flags += '-O3'
  endif
  kernels += static_library(name + '_kernels', kernel_sources, c_args: flags,
    include_directories: source_root, dependencies: libraries, gnu_symbol_visibility: 'hidden')
endforeach

engine_library = static_library('engine', engine_sources, generated_sources, link_whole: kernels,
  include_directories: source_root, dependencies: libraries, gnu_symbol_visibility: 'hidden')

engine = declare_dependency(link_with: engine_library, include_directories: source_root,
  dependencies: libraries)
