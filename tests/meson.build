# Test code is compiled once, and linked statically with each backend.
headers_only = [variants[backend].partial_dependency(includes: true), threads]
harness_include = include_directories('harness')

harness = declare_dependency(
  include_directories: harness_include,
  link_whole: static_library('harness',
    'harness/faults.c', 'harness/harness.c', 'harness/main.c', 'harness/process.c',
    'harness/threads.c',
    dependencies: threads,
  ),
  # The functions in harness/faults.c.
  link_args: '-Wl,--wrap=' + ',--wrap='.join(
    'malloc', 'calloc', 'realloc', 'aligned_alloc', 'strdup', 'mmap64', 'pthread_create'),
  dependencies: threads,
)

fixture = ['harness/fixture.c', 'harness/futures.c']

# Each program is a folder: its topics, each a file of cases, and its other sources.
programs = {
  'contract': {
    'topics': [
      'admission', 'changes', 'growth', 'guest', 'hooks', 'memory', 'order', 'outcome',
      'overflow', 'retirement', 'settings', 'shutdown', 'starts', 'statistics',
      'tasks', 'futures', 'groups', 'cancel', 'expiry', 'queue', 'timing',
    ],
    'support': fixture,
  },
  'backend': {
    'topics': ['sequential', 'concurrent'],
    'support': ['backend/items.c'],
  },
  'model': {
    'topics': ['sequences'],
    'support': fixture + [
      'model/model.c', 'model/shrink.c', 'model/steps.c', 'model/subject.c', 'model/trial.c'],
  },
  'torture': {
    'topics': ['pool', 'admission', 'queue'],
    'support': fixture + ['torture/ledger.c', 'torture/torture.c'],
  },
}

foreach program, parts : programs
  sources = parts['support']
  foreach topic : parts['topics']
    sources += program / topic + '.c'
  endforeach
  cases = static_library(program, sources,
    c_args: '-DPROJECT_VERSION="@0@"'.format(meson.project_version()),
    include_directories: harness_include,
    dependencies: headers_only,
  )
  foreach name, variant : variants
    runner = executable(program + '-' + name, link_whole: cases, dependencies: [harness, variant])
    foreach topic : parts['topics']
      # The harness has a watchdog of its own.
      test('/'.join(name, program, topic), runner, args: topic + '/*',
           protocol: 'tap', suite: [program, name], timeout: 0)
    endforeach
  endforeach
endforeach

strict = ['-Wall', '-Wextra', '-pedantic', '-Wpadded', '-Werror']
test('headers/c11', executable('headers-c', 'headers.c', c_args: strict, dependencies: tidepool_dep))
if add_languages('cpp', native: false, required: false)
  test('headers/c++11', executable('headers-cpp', 'headers.cpp', cpp_args: strict,
                                   dependencies: tidepool_dep, override_options: 'cpp_std=c++11'))
endif

libuv = dependency('libuv', required: false, disabler: true)
examples = {'resize': [], 'peak': [], 'hasher': [], 'pipeline': [], 'server': [libuv]}
python = find_program('python3', required: false, disabler: true)
foreach example, libraries : examples
  foreach name, variant : variants
    program = executable(example + '-' + name, '../docs/examples' / example + '.c',
                         dependencies: [variant, libraries])
    test('/'.join(name, 'examples', example), python, args: [files('examples.py'), example, program],
         suite: ['examples', name], timeout: 180)
  endforeach
endforeach

subdir('broken')
subdir('install')
if is_variable('admin_alone')
  subdir('tuner')
endif
