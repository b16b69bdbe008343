# One binary for each subject: the same workloads, linked with that subject's adapter.
if not add_languages('cpp', required: bench, native: false)
  subdir_done()
endif
google_benchmark = dependency('benchmark', version: '>=1.6.1', required: bench,
  include_type: 'system', not_found_message: 'The benchmarks need libbenchmark-dev 1.6.1 or later')
if not google_benchmark.found()
  subdir_done()
endif

cc = meson.get_compiler('c')
cxx = meson.get_compiler('cpp')
fs = import('fs')

harness_needs = [google_benchmark, threads, cc.find_library('m', required: false)]
harness = declare_dependency(
  link_with: static_library('harness',
    'harness/batch.c', 'harness/cpus.c', 'harness/idleness.c', 'harness/ledger.c',
    'harness/memory.c', 'harness/resizing.c', 'harness/rounds.c', 'harness/samples.c',
    'harness/shim.cpp', 'harness/task.c', 'harness/thread.c',
    dependencies: harness_needs),
  dependencies: harness_needs,
)

# Linked whole, since nothing refers to a workload: each lists its own cases.
rate_workloads = static_library('rate_workloads', 'workloads/fixture.c', 'workloads/throughput.c')
pool_workloads = [rate_workloads, static_library('pool_workloads',
  'workloads/latency.c', 'workloads/resize.c', 'workloads/storage.c')]
key_workloads = static_library('key_workloads', 'workloads/keyed.c')
timer_workloads = static_library('timer_workloads', 'workloads/timers.c')
event_workloads = static_library('event_workloads', 'workloads/completions.c')
loop_workloads = static_library('loop_workloads',
  'subjects/team.c', 'workloads/items.c', 'workloads/loops.c')
team_workloads = [loop_workloads, static_library('fork_workloads',
  'workloads/forks.c', 'workloads/reduce.c')]
sort_workloads = static_library('sort_workloads', 'workloads/library_sort.c')
everyday_workloads = static_library('everyday_workloads', 'workloads/everyday.c', 'workloads/work.c')
runner_workloads = [everyday_workloads, static_library('classic_workloads', 'workloads/classics.c')]

allocators = ['malloc', 'calloc', 'realloc', 'aligned_alloc', 'mmap64']
tidepool_adapter = static_library('tidepool_adapter',
  'subjects/tidepool.c', 'subjects/tidepool_sched.c', 'subjects/tidepool_runner.cpp',
  'subjects/tidepool_sort.cpp', 'subjects/tidepool_team.c', 'subjects/tidepool_ways.c',
  'harness/allocations.c', 'workloads/await.c', 'workloads/fork_steady.c',
  'workloads/future_backlog.c', 'workloads/preempted.c', 'workloads/spin.c', 'workloads/steady.c',
  'workloads/tenants.c', admin.allowed() ? 'workloads/watched.c' : [],
  c_args: '-DTIDEPOOL_VERSION="@0@"'.format(meson.project_version()),
  include_directories: public_include,
  dependencies: admin.allowed() ? admin_alone : [])

# The subjects of a plain run, and those that --peers adds: name -> program.
basic = {}
peers = {}
foreach name, variant : variants
  basic += {name: executable('bench-' + name,
    link_whole: [runner_workloads, pool_workloads, key_workloads, timer_workloads, event_workloads,
                 team_workloads, sort_workloads, tidepool_adapter],
    link_args: '-Wl,--wrap=' + ',--wrap='.join(allocators),
    dependencies: [harness, variant])}
endforeach

# A pool that is wrong on purpose, for the tests of the benchmark's own check.
faulty = executable('faulty-pool', '../tests/bench/faulty.c', '../tests/bench/faulty_runner.c',
  link_whole: [runner_workloads, pool_workloads, key_workloads, team_workloads, sort_workloads],
  dependencies: harness)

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

pthreadpool = cc.find_library('pthreadpool', has_headers: 'pthreadpool.h', required: false)
openmp = dependency('openmp', language: 'c', required: false)

# suite/conda.py may have put today's compilers and libraries in the build folder.
conda = meson.project_build_root() / 'conda'
has_conda = fs.is_file(conda / 'complete')
if has_conda
  taskflow = declare_dependency(compile_args: ['-isystem', conda / 'include'])
  # This libtbb needs the libstdc++ beside it, to link and to run.
  tbb = declare_dependency(dependencies: taskflow,
    link_args: ['-L' + conda / 'lib', '-ltbb', '-Wl,-rpath,' + conda / 'lib'])
else
  taskflow = not_found # Debian has none
  tbb = dependency('tbb', required: false, include_type: 'system')
endif
tools = has_conda ? conda / 'bin/' : ''

# Rayon and Tokio are one Rust library, built from Debian's crates.
rust = not_found
if (has_conda or find_program('/usr/bin/cargo', required: false).found()) and run_command('sh', '-c',
    'cd /usr/share/cargo/registry && ls -d rayon-1* tokio-1*', check: false).returncode() == 0
  rust_sources = ['subjects/rust/cargo', 'subjects/rust/Cargo.toml']
  foreach module : ['lib', 'rayon_peer', 'rayon_runner', 'tokio_peer', 'work']
    rust_sources += 'subjects/rust/src' / module + '.rs'
  endforeach
  rust = declare_dependency(
    dependencies: cc.find_library('dl', required: false),
    link_with: custom_target('rust_peers', input: rust_sources, output: 'librust_peers.a',
      command: ['env', 'RUST_BIN=' + tools, 'sh', '-c',
                '"$1" "$2" build --release --quiet && cp "$2"/target/release/*.a "$3"',
                'sh', '@INPUT0@', '@PRIVATE_DIR@', '@OUTPUT@']))
endif

# name: adapters, workloads, pkg-config modules, and any dependencies that have no such module
others = {
  'glib': [['glib.c'], [pool_workloads], ['glib-2.0']],
  'serial': [['serial.c', 'serial_runner.cpp'], [runner_workloads, team_workloads], []],
  'apr': [['apr.c'], [pool_workloads], ['apr-util-1', 'apr-1']],
  'libuv': [['libuv.c'], [pool_workloads, event_workloads], ['libuv']],
  'asio': [['asio.cpp'], [pool_workloads, key_workloads, timer_workloads], [],
           cxx.has_header('asio/thread_pool.hpp') ? [] : [not_found]],
  'tbb': [['tbb.cpp', 'tbb_runner.cpp', 'tbb_team.cpp'],
          [runner_workloads, pool_workloads, team_workloads, sort_workloads], [], [tbb]],
  'taskflow': [['taskflow.cpp'], [runner_workloads], [], [taskflow]],
  'cthreadpool': [['cthreadpool.c'], [pool_workloads], [], [cthreadpool]],
  'openmp': [['openmp.c'], [team_workloads], [], [openmp]],
  'pthreadpool': [['pthreadpool.c'], [loop_workloads], [], [pthreadpool]],
  'rayon': [['rayon.c'], [runner_workloads, rate_workloads, team_workloads, sort_workloads], [],
            [rust]],
  'tokio': [['tokio.c'], [everyday_workloads, rate_workloads], [], [rust]],
  'plain': [['plain.c'], [], []],
}

missing = []
foreach name, other : others
  libraries = other.get(3, [])
  foreach module : other[2]
    libraries += dependency(module, required: false, include_type: 'system')
  endforeach
  present = true
  foreach library : libraries
    present = present and library.found()
  endforeach
  if not present
    missing += name
    continue
  endif
  adapters = []
  foreach adapter : other[0]
    adapters += 'subjects' / adapter
  endforeach
  binary = executable('bench-' + name, adapters, link_whole: other[1],
                      dependencies: [harness, libraries],
                      override_options: name == 'taskflow' ? ['cpp_std=c++20'] : [],
                      build_by_default: name not in ['rayon', 'tokio'])
  if name in ['glib', 'serial']
    basic += {name: binary}
  else
    peers += {name: binary}
  endif
endforeach

# Not built by default, since nothing else in the project has any use for a JDK.
javac = find_program(tools + 'javac', version: '>=17', required: false)
if javac.found()
  java_sources = []
  foreach class : ['Account', 'Case', 'Classics', 'Cpus', 'Event', 'Everyday', 'Latency', 'Main',
                   'Pool', 'Resizing', 'Rounds', 'Runner', 'Storage', 'Throughput', 'Timers', 'Work']
    java_sources += 'subjects/java' / class + '.java'
  endforeach
  peers += {'java': custom_target('java', input: java_sources, output: 'Main.class',
    command: [javac, '-Xlint:all', '-d', '@OUTDIR@', '@INPUT@'])}
else
  missing += 'java'
endif

go = find_program(tools + 'go', required: false)
if go.found()
  go_sources = []
  foreach file : ['classics', 'everyday', 'main', 'pool', 'rounds', 'work']
    go_sources += 'subjects/go' / file + '.go'
  endforeach
  peers += {'go': custom_target('go', input: go_sources, output: 'bench-go',
    command: [go, 'build', '-o', '@OUTPUT@', '@INPUT@'])}
else
  missing += 'go'
endif

configure_file(input: 'build.json.in', output: 'build.json', configuration: {
  'compiler': cc.get_id() + ' ' + cc.version(),
  'basic': '", "'.join(basic.keys()),
  'peers': '", "'.join(peers.keys()),
  'java': tools + 'java',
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
subdir('sharing')
