# The backend makes no difference to the second list, so one will do.
topics = ['members', 'alarms', 'routes', 'access']
topics_of_one = [
  'ini', 'reload', 'limits', 'changes', 'store', 'record', 'earlier', 'many', 'webhook', 'hooks',
  'churn', 'fuzz', 'usage',
]

sources = [
  'client.c', 'folder.c', 'fuzz_target.c', 'receiver.c', 'stored.c', 'system.c', 'watched.c',
  '../harness/fixture.c',
]
foreach topic : topics + topics_of_one
  sources += topic + '.c'
endforeach
cases = static_library('admin', sources,
  include_directories: [harness_include, '../../core/admin'],
  dependencies: admin_alone.partial_dependency(compile_args: true, includes: true),
)

dl = meson.get_compiler('c').find_library('dl', required: false)
foreach name, variant : variants
  runner = executable('admin-' + name, link_whole: cases,
    link_args: '-Wl,--wrap=inotify_init1,--wrap=fsync',
    dependencies: [harness, admin_alone, variant, dl],
  )
  foreach topic : topics + (name == backend ? topics_of_one : [])
    test('/'.join(name, 'admin', topic), runner, args: topic + '/*',
         protocol: 'tap', suite: ['admin', name], timeout: 0)
  endforeach
endforeach

on_made_up_machine = executable('admin-quota', 'quota.c', '../machine/fakes.c',
  objects: cases.extract_objects('watched.c', '../harness/fixture.c'), link_args: made_up_machine,
  dependencies: [harness, admin_alone, variants[backend]])
test(backend / 'admin/quota', on_made_up_machine, protocol: 'tap', suite: ['admin', backend],
     timeout: 0)

# These try the shared library from outside, where a sanitizer would add only time.
if get_option('b_sanitize') == 'none'
  named = executable('named', 'named.c', dependencies: tidepool_admin_dep)
  if not static_only
    unloaded = executable('unloaded', 'unloaded.c', export_dynamic: true,
      include_directories: [admin_include, public_include], dependencies: [threads, dl])
    test('admin/unloaded', unloaded, suite: 'admin', timeout: 0,
         args: library_kind == 'both' ? tidepool_admin.get_shared_lib() : tidepool_admin)
  endif
  # Debian's Python packages are not seen by another python3 that comes first on the PATH.
  system_python = find_program('/usr/bin/python3', 'python3')
  # Each script, and the program that it needs.
  scripts = {
    'scrape': 'prometheus', 'alertmanager': 'prometheus-alertmanager', 'proxy': 'nginx',
    'chats': 'python3', 'killed': 'python3',
  }
  foreach script, needs : scripts
    if find_program(needs, dirs: '/usr/sbin', required: false).found()
      test('admin' / script, system_python, suite: 'admin', timeout: 600,
           priority: script == 'alertmanager' ? 1 : 0,  # it sleeps for half a minute
           args: ['-B', files(script + '.py'), script == 'scrape' ? demo : [], named])
    endif
  endforeach
endif
