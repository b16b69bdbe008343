# What these test does not depend on the backend.
runner = executable('admin-page', 'history.c', 'rows.c',
  '../admin/client.c', '../admin/watched.c', '../harness/fixture.c',
  include_directories: ['../admin', '../../core/admin'],
  dependencies: [harness, admin_alone, variants[backend]],
)
foreach topic : ['history', 'rows']
  test('/'.join(backend, 'admin', topic), runner, args: topic + '/*',
       protocol: 'tap', suite: ['admin', backend], timeout: 0)
endforeach

if get_option('b_sanitize') == 'none'
  stage = executable('stage', 'stage.c', dependencies: [tidepool_admin_dep, threads])
  if find_program('chromedriver', required: false).found()
    test('admin/story', system_python, args: ['-B', files('main.py'), demo, stage],
         env: {'PYTHONPATH': meson.current_source_dir() / '../admin'}, suite: 'admin', timeout: 900,
         priority: 1)  # it is the longest, so the rest run beside it
  endif
endif
