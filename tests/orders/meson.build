# The script beside this builds and runs these. Here they are only described, for the linters.
if add_languages('cpp', native: false, required: false)
  static_library('orders',
    'model/hooks.c', 'model/main.c', 'model/memory.c', 'model/relacy.cpp', 'model/report.c',
    'model/system.c',
    'scenarios/admission.c', 'scenarios/litmus.c', 'scenarios/locks.c', 'scenarios/pool.c',
    'scenarios/queue.c', 'scenarios/seats.c', 'scenarios/stores.c', 'scenarios/timing.c',
    'scenarios/spawners.c', 'scenarios/spawns.c', 'scenarios/waits.c',
    include_directories: [include_directories('model'), core_include],
    dependencies: headers_only,
    build_by_default: false,
  )
endif
