# The controller touches no pool, so one backend will do.
scenarios = executable('tuner', 'scenarios.c', 'simulator.c',
  '../../core/admin/tuner.c', '../../core/admin/tuner_limit.c', '../../core/admin/tuner_load.c',
  '../../core/admin/tuner_sample.c',
  include_directories: include_directories('../../core/admin'),
  dependencies: [harness, variants[backend], meson.get_compiler('c').find_library('m')],
)
test('tuner/scenarios', scenarios, protocol: 'tap', suite: 'tuner', timeout: 0)
