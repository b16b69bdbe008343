demo = executable('demo', 'demo.c',
  dependencies: tidepool_admin_dep,
  build_by_default: get_option('tests'),
)
