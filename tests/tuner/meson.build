# The tuner sees only the public API, so one backend will do.
runner = executable('tuner',
  'scenarios.c', 'simulator.c', 'sharing.c', 'steering.c',
  '../admin/client.c', '../admin/watched.c', '../harness/fixture.c',
  include_directories: ['../admin', '../../core/admin'],
  dependencies: [harness, admin_alone, variants[backend]],
)
foreach topic : ['scenarios', 'sharing', 'steering']
  test('tuner' / topic, runner, args: topic + '/*', protocol: 'tap', suite: 'tuner', timeout: 0)
endforeach
