core_sources = files(
  'base/abi.c',
  'base/affinity.c',
  'base/attributes.c',
  'base/error.c',
  'base/fork.c',
  'base/heap.c',
  'base/histogram.c',
  'base/lock.c',
  'base/pin.c',
  'base/printer.c',
  'base/quota.c',
  'base/spin.c',
  'base/thread.c',
  'sync/gate.c',
  'sync/poll.c',
  'sync/refs.c',
  'sync/store.c',
  'sync/waitlist.c',
  'task/context.c',
  'task/future.c',
  'task/group.c',
  'task/inbox.c',
  'task/job.c',
  'task/labels.c',
  'task/members.c',
  'task/notice.c',
  'task/on_stop.c',
  'task/owner.c',
  'task/slabs.c',
  'task/stop_listeners.c',
  'task/stopwatch.c',
  'task/table.c',
  'task/watch.c',
  'sched/ages.c',
  'sched/backlog.c',
  'sched/dependencies.c',
  'sched/loop.c',
  'sched/parking.c',
  'sched/scheduler.c',
  'sched/seat.c',
  'sched/sideline.c',
  'sched/slots.c',
  'sched/spawn_order.c',
  'sched/spawns.c',
  'sched/teams.c',
  'sched/tenant_order.c',
  'sched/tenant_usage.c',
  'sched/tenants.c',
  'sched/theft.c',
  'sched/work.c',
  'workers/blocked.c',
  'workers/demand.c',
  'workers/drops.c',
  'workers/expiry.c',
  'workers/flood.c',
  'workers/help.c',
  'workers/idle.c',
  'workers/life.c',
  'workers/nested.c',
  'workers/pause.c',
  'workers/pieces.c',
  'workers/quota_watch.c',
  'workers/report.c',
  'workers/retire.c',
  'workers/retry.c',
  'workers/runner.c',
  'workers/start.c',
  'workers/tab.c',
  'workers/timekeeper.c',
  'workers/wake.c',
  'workers/wanted.c',
  'workers/workers.c',
  'pool/admit.c',
  'pool/batch.c',
  'pool/configure.c',
  'pool/default_pool.c',
  'pool/dump.c',
  'pool/futures.c',
  'pool/groups.c',
  'pool/intake.c',
  'pool/lifetime.c',
  'pool/overflow.c',
  'pool/parallel.c',
  'pool/policy.c',
  'pool/pool_wait.c',
  'pool/queue.c',
  'pool/reduce.c',
  'pool/room.c',
  'pool/settings.c',
  'pool/spawn.c',
  'pool/stats.c',
  'pool/submit.c',
  'pool/task_check.c',
  'pool/task_wait.c',
  'pool/version.c',
  'pool/work_items.c',
)
core_include = include_directories('.')

public_include = include_directories('include')
umbrella_header = files('include/tidepool.h')
topic_headers = files(
  'include/tidepool/base.h',
  'include/tidepool/config.h',
  'include/tidepool/future.h',
  'include/tidepool/group.h',
  'include/tidepool/inbox.h',
  'include/tidepool/parallel.h',
  'include/tidepool/pool.h',
  'include/tidepool/queue.h',
  'include/tidepool/stats.h',
  'include/tidepool/task.h',
  'include/tidepool/timing.h',
  'include/tidepool/work.h',
)
documented_headers = topic_headers
cxx_umbrella_header = files('include/tidepool.hpp')
cxx_headers = files(
  'include/tidepool/algorithms.hpp',
  'include/tidepool/base.hpp',
  'include/tidepool/callable.hpp',
  'include/tidepool/coroutine.hpp',
  'include/tidepool/default_pool.hpp',
  'include/tidepool/future.hpp',
  'include/tidepool/group.hpp',
  'include/tidepool/indices.hpp',
  'include/tidepool/options.hpp',
  'include/tidepool/pool.hpp',
  'include/tidepool/pool_ref.hpp',
  'include/tidepool/promise.hpp',
  'include/tidepool/record.hpp',
  'include/tidepool/reduce.hpp',
  'include/tidepool/scope.hpp',
  'include/tidepool/send.hpp',
  'include/tidepool/serial_sort.hpp',
  'include/tidepool/sort.hpp',
  'include/tidepool/when_all.hpp',
  'include/tidepool/work.hpp',
)

subdir('package')

core = static_library('core', core_sources,
  c_args: '-DTIDE_VERSION="@0@"'.format(meson.project_version()),
  include_directories: [core_include, public_include, backend_include],
  dependencies: threads,
  gnu_symbol_visibility: 'hidden',
  override_options: 'c_std=c11',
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

tidepool = build_target('tidepool', backends[backend]['source'],
  objects: core_objects,
  dependencies: [threads, backends[backend]['libraries']],
  kwargs: public_library,
)

tidepool_dep = declare_dependency(
  link_with: tidepool,
  include_directories: public_include,
  dependencies: threads,
)
meson.override_dependency('tidepool', tidepool_dep)

if installing
  install_headers(umbrella_header, cxx_umbrella_header)
  install_headers(topic_headers, cxx_headers, subdir: 'tidepool')
  # Plain flags: given the target, Meson would require the backend's -dev package of every user.
  pkgconfig.generate(
    name: 'tidepool',
    description: 'A thread pool that is resized while it runs',
    libraries: ['-L${libdir}', '-ltidepool', '-pthread', static_only ? core_link_flags : []],
    libraries_private: core_link_flags,
    variables: {'queue_backend': backend},
  )
endif
