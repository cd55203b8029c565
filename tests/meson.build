cmocka = dependency('cmocka', required: false)
if not cmocka.found()
  subdir_done()
endif

unit_tests = [
  'api/test_deformables.c',
  'api/test_interface.c',
  'api/test_random_changes.c',
  'base/test_archive.c',
  'base/test_containers.c',
  'base/test_number_text.c',
  'bodies/test_motion.c',
  'bodies/test_store.c',
  'collision/test_contacts.c',
  'collision/test_narrow_pairs.c',
  'collision/test_narrow_seams.c',
  'collision/test_tree.c',
  'constraints/test_jacobians.c',
  'expr/test_language.c',
  'geometry/test_mesh_files.c',
  'geometry/test_solids.c',
  'math/test_rotations.c',
  'net/test_protocol.c',
  'run/test_case_file.c',
  'run/test_workers.c',
  'scene/test_key_tables.c',
  'scene/test_loading.c',
  'solver/test_direct_system.c',
  'solver/test_schedule.c',
  'solver/test_wave.c',
  'trajectory/test_json_out.c',
  'viewer/test_recording.c',
]

fuzz_targets = [
  'fuzz/fuzz_cases.c',
  'fuzz/fuzz_checkpoint.c',
  'fuzz/fuzz_expression.c',
  'fuzz/fuzz_mesh.c',
  'fuzz/fuzz_packet.c',
  'fuzz/fuzz_scene.c',
  'fuzz/fuzz_trajectory.c',
]

support = static_library('test_support',
  'support/check.c', 'support/shapes.c',
  dependencies: [engine, cmocka], include_directories: '.', build_by_default: false)

foreach source : unit_tests
  name = source.substring(0, -2).replace('/test_', '_')
  test(name, executable(name, source, dependencies: [engine, cmocka], link_with: support,
                        build_by_default: false),
       workdir: meson.project_source_root(), timeout: 120)
endforeach

# Without libFuzzer, replay.c gives each target a main that feeds it the files named.
fuzzers = []
foreach source : fuzz_targets
  fuzzers += executable(import('fs').stem(source), source, get_option('fuzz') ? [] : 'fuzz/replay.c',
    link_args: get_option('fuzz') ? '-fsanitize=fuzzer,address,undefined' : [],
    dependencies: engine, build_by_default: false)
endforeach
alias_target('fuzzers', fuzzers)
