project('physsim', 'c', 'cpp',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'cpp_std=c++17', 'cpp_eh=none', 'buildtype=release',
                    'optimization=2', 'warning_level=2', 'werror=true'])

compiler = meson.get_compiler('c')

# A fused multiply-add rounds differently, and not every processor has one.
add_project_arguments('-ffp-contract=off', '-fno-math-errno', '-D_GNU_SOURCE',
  '-DPHYSSIM_VERSION="@0@"'.format(meson.project_version()), language: ['c', 'cpp'])
add_project_arguments('-Wshadow', '-Wmissing-prototypes', '-Wno-psabi', language: 'c')

libraries = [
  compiler.find_library('m'),
  compiler.find_library('amd'),
  dependency('threads'),
]
foreach name : ['libcjson', 'yaml-0.1', 'openblas', 'lapacke', 'qhull_r', 'sleef', 'libenet',
                'libzstd', 'zlib']
  libraries += dependency(name, include_type: 'system')
endforeach

subdir('src')
if import('fs').exists('src/cli/main.c')
  program = executable('physsim', cli_sources, dependencies: engine, install: true)
endif
subdir('tests')
