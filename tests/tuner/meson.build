# The tuner sees only the public API, so one backend will do.
runner = executable('tuner',
  'scenarios.c', 'simulator.c', 'operator.c', 'sharing.c', 'steering.c',
  '../harness/fixture.c', '../harness/futures.c',
  include_directories: include_directories('../../core/admin'),
  dependencies: [harness, admin_alone, variants[backend]],
)
foreach topic : ['scenarios', 'sharing', 'steering']
  test('tuner' / topic, runner, args: topic + '/*', protocol: 'tap', suite: 'tuner', timeout: 0)
endforeach
