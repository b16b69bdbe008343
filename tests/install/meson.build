# tests/install/run builds these outside the tree. They are listed for the linters.
static_library('install-checks',
  'host.c', 'older.c', 'plugin.c', '../../docs/examples/simple.c',
  include_directories: [public_include, backend_include],
  build_by_default: false,
)
