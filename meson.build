project('tidepool', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: [
    'c_std=c11', 'cpp_std=c++17', 'warning_level=3', 'buildtype=release', 'default_library=both',
  ],
)

add_project_arguments('-D_GNU_SOURCE', language: 'c')

threads = dependency('threads')

subdir('queues')
subdir('core')

admin = get_option('admin').disable_auto_if(meson.is_subproject())
if admin.allowed()
  subdir('core/admin')
endif

if not meson.is_subproject()
  subdir('core/single')
  subdir('docs/man')
  if admin.allowed()
    subdir('docs/demo')
  endif
endif

if get_option('tests') and not meson.is_subproject()
  subdir('tests')
endif

bench = get_option('bench').disable_auto_if(meson.is_subproject())
if bench.allowed()
  subdir('bench')
endif
