# One binary for each subject: the same workloads, linked with that subject's adapter.
if not add_languages('cpp', required: bench, native: false)
  subdir_done()
endif
google_benchmark = dependency('benchmark', required: bench, include_type: 'system',
                              not_found_message: 'The benchmarks need libbenchmark-dev')
if not google_benchmark.found()
  subdir_done()
endif

cc = meson.get_compiler('c')
cxx = meson.get_compiler('cpp')
fs = import('fs')

harness_needs = [google_benchmark, threads, cc.find_library('m', required: false)]
harness = declare_dependency(
  link_with: static_library('harness',
    'harness/batch.c', 'harness/ledger.c', 'harness/resizing.c', 'harness/samples.c',
    'harness/shim.cpp', 'harness/task.c', 'harness/thread.c',
    dependencies: harness_needs),
  dependencies: harness_needs,
)

# Linked whole, since nothing refers to a workload: each lists its own cases.
pool_workloads = static_library('pool_workloads',
  'workloads/fixture.c', 'workloads/throughput.c', 'workloads/latency.c', 'workloads/resize.c',
  'workloads/storage.c', 'workloads/peak.c')
queue_workloads = static_library('queue_workloads', 'workloads/queue.c')
key_workloads = static_library('key_workloads', 'workloads/keyed.c')
timer_workloads = static_library('timer_workloads', 'workloads/timers.c')
loop_workloads = static_library('loop_workloads', 'workloads/completions.c')

allocators = ['malloc', 'calloc', 'realloc', 'aligned_alloc', 'mmap64']
tidepool_adapter = static_library('tidepool_adapter',
  'subjects/tidepool.c', 'subjects/tidepool_queue.c', 'subjects/tidepool_sched.c',
  'harness/allocations.c', 'workloads/await.c', 'workloads/priority.c', 'workloads/steady.c',
  'workloads/submit_all.c', admin.allowed() ? 'workloads/watched.c' : [],
  c_args: '-DTIDEPOOL_VERSION="@0@"'.format(meson.project_version()),
  include_directories: public_include,
  dependencies: admin.allowed() ? admin_alone : [])

# The subjects of a plain run, and those that --peers adds: name -> program.
basic = {}
peers = {}
foreach name, variant : variants
  basic += {name: executable('bench-' + name,
    link_whole: [pool_workloads, queue_workloads, key_workloads, timer_workloads, loop_workloads,
                 tidepool_adapter],
    link_args: '-Wl,--wrap=' + ',--wrap='.join(allocators),
    dependencies: [harness, variant])}
endforeach

# A pool that is wrong on purpose, for the tests of the benchmark's own check.
faulty = executable('faulty-pool', '../tests/bench/faulty.c',
                    link_whole: [pool_workloads, key_workloads], dependencies: harness)

not_found = dependency('', required: false)

# Debian ships C-Thread-Pool as source, to be compiled into its user.
cthreadpool = not_found
cthreadpool_source = '/usr/share/cthreadpool/thpool.c'
if fs.is_file(cthreadpool_source)
  cthreadpool_include = include_directories('/usr/include/cthreadpool', is_system: true)
  cthreadpool = declare_dependency(
    include_directories: cthreadpool_include,
    link_with: static_library('cthreadpool', cthreadpool_source,
                              c_args: '-w', include_directories: cthreadpool_include))
endif

# name: adapter, workloads, pkg-config modules, and whether what has no such module is here
others = {
  'glib': ['glib.c', [pool_workloads], ['glib-2.0'], true],
  'apr': ['apr.c', [pool_workloads], ['apr-util-1', 'apr-1'], true],
  'libuv': ['libuv.c', [pool_workloads, loop_workloads], ['libuv'], true],
  'asio': ['asio.cpp', [pool_workloads, key_workloads, timer_workloads], [],
           cxx.has_header('asio/thread_pool.hpp')],
  'tbb': ['tbb.cpp', [pool_workloads, queue_workloads], ['tbb'], true],
  'cthreadpool': ['cthreadpool.c', [pool_workloads], [], cthreadpool.found()],
  'moodycamel': ['moodycamel.cpp', [queue_workloads], [],
                 cxx.has_header('concurrentqueue/blockingconcurrentqueue.h')],
  'plain': ['plain.c', [], [], true],
}

missing = []
foreach name, other : others
  present = other[3]
  libraries = name == 'cthreadpool' ? [cthreadpool] : []
  foreach module : other[2]
    libraries += dependency(module, required: false, include_type: 'system')
    present = present and libraries[-1].found()
  endforeach
  if not present
    missing += name
    continue
  endif
  binary = executable('bench-' + name, 'subjects' / other[0],
                      link_whole: other[1], dependencies: [harness, libraries])
  if name == 'glib'
    basic += {name: binary}
  else
    peers += {name: binary}
  endif
endforeach

# Not built by default, since nothing else in the project has any use for a JDK.
javac = find_program('javac', version: '>=17', required: false)
if javac.found()
  java_sources = []
  foreach class : ['Case', 'Cpus', 'Event', 'Latency', 'Main', 'Pool', 'Resizing', 'Runner',
                   'Storage', 'Throughput', 'Timers']
    java_sources += 'subjects/java' / class + '.java'
  endforeach
  peers += {'java': custom_target('java', input: java_sources, output: 'Main.class',
    command: [javac, '-Xlint:all', '-d', '@OUTDIR@', '@INPUT@'])}
else
  missing += 'java'
endif

configure_file(input: 'build.json.in', output: 'build.json', configuration: {
  'compiler': cc.get_id() + ' ' + cc.version(),
  'basic': '", "'.join(basic.keys()),
  'peers': '", "'.join(peers.keys()),
  'missing': ', '.join(missing),
})

foreach group, programs : {'basic': basic, 'peers': basic + peers}
  targets = []
  foreach name, program : programs
    targets += program
  endforeach
  alias_target('bench-' + group, targets)
endforeach

if is_variable('admin_alone')
  subdir('tuner')
endif
