cmocka = dependency('cmocka', required: false)
if not cmocka.found()
  subdir_done()
endif

here = meson.current_source_dir()
support = static_library('test_support',
  files(run_command('sh', '-c', list, here, '-path', './support/*.c', check: true).stdout().split()),
  dependencies: [engine, cmocka], include_directories: '.', build_by_default: false)

foreach source : run_command('sh', '-c', list, here, '-name', 'test_*.c', check: true).stdout().split()
  name = source.substring(2, -2).replace('/test_', '_')
  test(name, executable(name, source, dependencies: [engine, cmocka], link_with: support,
                        build_by_default: false),
       workdir: meson.project_source_root(), timeout: 120)
endforeach

# Without libFuzzer, replay.c gives each target a main that feeds it the files named.
fuzzers = []
foreach source : run_command('sh', '-c', list, here, '-name', 'fuzz_*.c', check: true).stdout().split()
  fuzzers += executable(import('fs').stem(source), source, get_option('fuzz') ? [] : 'fuzz/replay.c',
    link_args: get_option('fuzz') ? '-fsanitize=fuzzer,address,undefined' : [],
    dependencies: engine, build_by_default: false)
endforeach
alias_target('fuzzers', fuzzers)
