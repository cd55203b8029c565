cmocka = dependency('cmocka',
  not_found_message: 'install libcmocka-dev, or build without the tests: -Dtests=false')

unit_tests = [
  'api/test_copies.c',
  'api/test_deformables.c',
  'api/test_interface.c',
  'api/test_random_changes.c',
  'base/test_containers.c',
  'base/test_name_index.c',
  'base/test_number_text.c',
  'bodies/test_motion.c',
  'bodies/test_store.c',
  'collision/broad/test_tree.c',
  'collision/contacts/test_contacts.c',
  'collision/narrow/solid/test_compounds.c',
  'collision/narrow/solid/test_pieces.c',
  'collision/narrow/test_pairs.c',
  'collision/narrow/test_seams.c',
  'constraints/joints/test_jacobians.c',
  'constraints/test_joint_descriptors.c',
  'expr/test_language.c',
  'formats/json/test_json_out.c',
  'formats/test_archive.c',
  'formats/test_sheet_columns.c',
  'geometry/files/test_mesh_files.c',
  'geometry/shapes/test_descriptors.c',
  'geometry/test_hull.c',
  'geometry/test_solids.c',
  'math/test_rotations.c',
  'net/protocol/test_protocol.c',
  'scene/keys/test_key_tables.c',
  'scene/test_loading.c',
  'simulation/test_shared_scene.c',
  'solver/direct/test_safeguards.c',
  'solver/direct/test_system.c',
  'solver/iterative/test_schedule.c',
  'study/converge/test_extrapolation.c',
  'study/ensemble/test_rank_test.c',
  'study/fit/test_least_squares.c',
  'study/test_statistics.c',
  'sweep/test_case_file.c',
  'sweep/test_workers.c',
  'viewer/test_recording.c',
  'world/test_edits.c',
]

fuzz_targets = [
  'fuzz/fuzz_cases.c',
  'fuzz/fuzz_checkpoint.c',
  'fuzz/fuzz_expression.c',
  'fuzz/fuzz_mesh.c',
  'fuzz/fuzz_mjcf.c',
  'fuzz/fuzz_packet.c',
  'fuzz/fuzz_scene.c',
  'fuzz/fuzz_trajectory.c',
  'fuzz/fuzz_urdf.c',
]

support = static_library('test_support',
  'support/check.c', 'support/shapes.c',
  dependencies: [engine, cmocka], include_directories: '.', build_by_default: false)

foreach source : unit_tests
  name = source.substring(0, -2).replace('/test_', '_').replace('/', '_')
  test(name, executable(name, source, dependencies: [engine, shared_blas, cmocka],
                        link_with: support, build_by_default: false),
       workdir: meson.project_source_root(), timeout: 120)
endforeach

# Without libFuzzer, replay.c gives each target a main that feeds it the files named.
fuzzers = []
foreach source : fuzz_targets
  fuzzers += executable(import('fs').stem(source), source, get_option('fuzz') ? [] : 'fuzz/replay.c',
    link_args: get_option('fuzz') ? '-fsanitize=fuzzer,address,undefined' : [],
    dependencies: [engine, shared_blas], build_by_default: false)
endforeach
alias_target('fuzzers', fuzzers)
