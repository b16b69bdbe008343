# For the compiler's warnings and the linters. `run` makes its own build, with instrumentation.
static_library('sharing', 'counter.c', 'known.c', 'workloads.c', include_directories: public_include)
