# Test code is compiled once, and linked statically with each backend.
headers_only = [variants[backend].partial_dependency(includes: true), threads]
harness_include = include_directories('harness')

mmap = meson.get_compiler('c').has_header_symbol('features.h', '__GLIBC__') ? 'mmap64' : 'mmap'

harness = declare_dependency(
  include_directories: harness_include,
  link_whole: static_library('harness',
    'harness/faults.c', 'harness/harness.c', 'harness/locks.c', 'harness/main.c',
    'harness/process.c', 'harness/races.c', 'harness/threads.c',
    dependencies: threads,
  ),
  # The functions in harness/faults.c.
  link_args: '-Wl,--wrap=' + ',--wrap='.join(
    'malloc', 'calloc', 'realloc', 'aligned_alloc', 'strdup', 'free', mmap, 'munmap', 'madvise',
    'pthread_create', 'pthread_join'),
  dependencies: threads,
)

# The library once more, with the handles of core/base/race.h.
racy_core = static_library('racy-core', core_sources,
  c_args: ['-DTIDE_RACES', '-DTIDE_VERSION="@0@"'.format(meson.project_version())],
  include_directories: [core_include, harness_include],
  dependencies: headers_only,
  build_by_default: false,
)
racy_variants = {}
foreach name, parts : backends
  racy_store = static_library('racy-' + name, parts['source'],
    c_args: '-DTIDE_RACES',
    include_directories: harness_include,
    dependencies: parts['libraries'],
    build_by_default: false,
  )
  racy_variants += {name: declare_dependency(link_with: [racy_core, racy_store])}
endforeach

fixture = ['harness/fixture.c', 'harness/futures.c']

# The functions in machine/fakes.c.
made_up_machine = '-Wl,--wrap=' + ',--wrap='.join(
  'fopen', 'fopen64', 'sched_getaffinity', 'clock_gettime', '__clock_gettime64', 'getauxval')

# Each program is a folder: its topics, each a file of cases, and its other sources. It is linked
# with the library as shipped, unless 'links' gives a library for each name that it goes by.
programs = {
  'contract': {
    'topics': [
      'admission', 'changes', 'growth', 'manners', 'hooks', 'memory', 'order', 'outcome',
      'overflow', 'retirement', 'settings', 'shutdown', 'starts', 'statistics',
      'tasks', 'futures', 'groups', 'cancel', 'expiry', 'queue', 'timing',
      'callbacks', 'creation', 'fairness', 'leavers', 'retries',
      'priorities', 'parking', 'delays', 'after', 'keys', 'deadlines', 'timekeeper',
      'batches', 'group_control', 'on_stop', 'pausing', 'quiescing', 'inboxes', 'key_ages',
      'work', 'work_timers', 'labels', 'releases', 'steady',
      'loops', 'helpers', 'pieces', 'blocking', 'subtasks', 'recursion', 'spin',
      'timed_tasks', 'backlogs', 'slots', 'reduce',
      'label_counts',
      'requests', 'flushes', 'foreign_waits', 'outsiders', 'own_key', 'long_waits',
      'spawns', 'spawn_fields', 'spawn_order', 'spawn_control', 'spawn_memory',
      'cancelled_groups', 'arguments',
      'sequels', 'migrating', 'second_groups', 'tabs',
    ],
    'support': fixture + ['harness/parallel.c', 'contract/spawner.c'],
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
    'topics': ['pool', 'admission', 'queue', 'spawns'],
    'support': fixture + [
      'torture/control.c', 'torture/dispatcher.c', 'torture/items.c', 'torture/ledger.c',
      'torture/pieces.c', 'torture/recipe.c', 'torture/subtasks.c', 'torture/tasks.c',
      'torture/torture.c', 'torture/usage.c',
    ],
    'links': {'torture': variants, 'racy-torture': racy_variants},
  },
  'tenants': {
    'topics': ['shares', 'places', 'lives'],
    'support': fixture,
    'includes': ['contract'],
    'link_args': '-Wl,--wrap=clock_gettime,--wrap=__clock_gettime64',
  },
  'dump': {
    'topics': ['contents', 'stuck_locks'],
    'support': fixture + ['dump/text.c'],
    'includes': ['contract', core_include],
    'link_args': '-rdynamic',
  },
  'machine': {
    'topics': ['cpus', 'following'],
    'support': fixture + ['machine/fakes.c'],
    'link_args': made_up_machine,
  },
  'host': {
    'topics': ['heritage', 'demoted', 'seccomp', 'signals', 'stack', 'clock', 'modes', 'default_pool'],
    'support': fixture + ['harness/parallel.c', 'host/traits.c'],
    'link_args': ['-Wl,--wrap=clock_gettime,--wrap=__clock_gettime64', '-lm'],
  },
  'fault': {
    'topics': [
      'exhaustion', 'farewell', 'frozen', 'handlers', 'interruption', 'locking', 'windows', 'wrap',
      'stalls', 'thefts', 'waiters', 'lock_free', 'rings', 'fan_out', 'batch_turns', 'teams',
      'spawn_windows',
    ],
    'support': fixture + ['fault/line.c', 'fault/stepper.c', 'harness/parallel.c'],
    'includes': [core_include],
    'links': {'fault': racy_variants},
  },
}

# The backends take turns at these programs and topics, and the other runs of each are in the suite "again".
about_the_core = ['contract', 'host', 'machine', 'model', 'torture', 'exhaustion', 'fan_out']
# These take long in any build and gain little from a second backend. Their other runs are in "thorough".
costly = ['admission', 'growth', 'long_waits']
has_tsan = get_option('b_sanitize').contains('thread')
# Under ThreadSanitizer these take a minute, though they have few threads. They are all in "again".
slow_under_tsan = has_tsan ? ['exhaustion', 'long_waits'] : []
first_turn = has_tsan ? 1 : 0

foreach program, parts : programs
  sources = parts['support']
  foreach topic : parts['topics']
    sources += program / topic + '.c'
  endforeach
  # Optimising the cases would take several times as long as it saves, unless they compute much.
  effort = program in ['contract', 'fault', 'host', 'machine', 'tenants', 'dump'] ? ['-O0', '-U_FORTIFY_SOURCE'] : []
  cases = static_library(program, sources,
    c_args: ['-DPROJECT_VERSION="@0@"'.format(meson.project_version())] + effort,
    include_directories: [harness_include] + parts.get('includes', []),
    dependencies: headers_only,
  )
  foreach title, libraries : parts.get('links', {program: variants})
    foreach name, variant : libraries
      runner = executable(title + '-' + name, link_whole: cases, dependencies: [harness, variant],
                          link_args: parts.get('link_args', []))
      turn = first_turn
      first_turn += 1
      foreach topic : parts['topics']
        turn += 1
        takes_turns = title in about_the_core or topic in about_the_core
        sits_out = takes_turns and turn % libraries.keys().length() != 0
        again = sits_out or topic in slow_under_tsan ? ['again'] : []
        if again.length() > 0 and program == 'contract' and topic in costly
          again += 'thorough'
        endif
        # The harness has a watchdog of its own.
        test('/'.join(name, title, topic), runner, args: topic + '/*',
             protocol: 'tap', suite: [program, name] + again, timeout: 0)
      endforeach
    endforeach
  endforeach
endforeach

strict = ['-Wall', '-Wextra', '-pedantic', '-Wpadded', '-Werror']
test('headers/c11', executable('headers-c', 'headers.c', c_args: strict, dependencies: tidepool_dep))
if add_languages('cpp', native: false, required: false)
  test('headers/c++11', executable('headers-cpp', 'headers.cpp', cpp_args: strict,
                                   dependencies: tidepool_dep, override_options: 'cpp_std=c++11'))
  subdir('cxx')
endif

libuv = dependency('libuv', required: false, disabler: true)
examples = {
  'resize': [], 'peak': [], 'hasher': [], 'pipeline': [], 'sort': [], 'server': [libuv],
}
python = find_program('python3', required: false, disabler: true)
foreach example, libraries : examples
  foreach name, variant : variants
    program = executable(example + '-' + name, '../docs/examples' / example + '.c',
                         dependencies: [variant, libraries])
    test('/'.join(name, 'examples', example), python, args: [files('examples.py'), example, program],
         suite: ['examples', name], timeout: 180)
  endforeach
endforeach

# What the manual quotes. These add nothing on a second backend.
quoted = [
  'one.c', 'many.c', 'subtasks.c', 'service.c', 'recipes.c', 'library.c', 'tenants.c', 'hang.c',
]
if get_option('b_sanitize') == 'none' and add_languages('cpp', native: false, required: false)
  quoted += ['lambdas.cpp', 'walker.cpp', 'graph.cpp', 'ordered.cpp']
  quoted += has_cxx20 ? ['coroutines.cpp'] : []
endif
foreach source : quoted
  example = source.split('.')[0]
  program = executable(example, '../docs/examples' / source, dependencies: tidepool_dep,
                       export_dynamic: example == 'hang',
                       cpp_args: is_variable('unoptimised') ? unoptimised : [],
                       override_options: example == 'coroutines' ? ['cpp_std=c++20'] : [])
  test('manual/' + example, python, args: [files('examples.py'), example, program],
       suite: 'examples', timeout: 180)
endforeach
if (is_variable('admin_alone') and get_option('b_sanitize') == 'none'
    and find_program('curl', required: false).found())
  program = executable('operated', '../docs/examples/operated.c', dependencies: tidepool_admin_dep)
  test('manual/operated', python, args: [files('examples.py'), 'operated', program],
       suite: 'examples', timeout: 180)
endif
test('manual/pages', python, args: files('pages.py'), suite: 'examples')

subdir('adapters')
subdir('plugins')
subdir('broken')
subdir('orders')
subdir('sanitizers')
subdir('install')
if is_variable('admin_alone')
  subdir('admin')
  subdir('page')
  subdir('tuner')
endif
