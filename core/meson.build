core_sources = files(
  'admit.c',
  'cancel.c',
  'channel.c',
  'configure.c',
  'cpus.c',
  'crew.c',
  'error.c',
  'fork.c',
  'frame.c',
  'future.c',
  'gate.c',
  'group.c',
  'histogram.c',
  'overflow.c',
  'pool.c',
  'queue.c',
  'record.c',
  'request.c',
  'settings.c',
  'sized.c',
  'stats.c',
  'stopwatch.c',
  'submit.c',
  'task.c',
  'thread.c',
  'timing.c',
  'version.c',
  'waitlist.c',
  'watch.c',
  'worker.c',
)

public_include = include_directories('include')

core = static_library('core', core_sources,
  c_args: '-DTIDE_VERSION="@0@"'.format(meson.project_version()),
  include_directories: [public_include, backend_include],
  dependencies: threads,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
core_objects = core.extract_all_objects(recursive: false)

# The core over each backend, for the tests and the benchmark.
variants = {}
foreach name, parts : backends
  variant = static_library('tidepool-' + name, parts['source'],
    objects: core_objects,
    dependencies: parts['libraries'],
    gnu_symbol_visibility: 'hidden',
    build_by_default: false,
  )
  variants += {name: declare_dependency(
    link_with: variant,
    include_directories: [public_include, backend_include],
    dependencies: [threads, parts['libraries']],
  )}
endforeach

tidepool = library('tidepool', backends[backend]['source'],
  objects: core_objects,
  dependencies: [threads, backends[backend]['libraries']],
  gnu_symbol_visibility: 'hidden',
)

tidepool_dep = declare_dependency(
  link_with: tidepool,
  include_directories: public_include,
  dependencies: threads,
)
