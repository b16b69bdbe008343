project('tidepool', 'c',
  version: '0.3.0',
  license: 'MIT',
  meson_version: '>=0.61.0',
  # A subproject follows its parent's buildtype. Newer Mesons would let a default of ours win.
  default_options: ['c_std=c11', 'cpp_std=c++17', 'warning_level=3', 'default_library=both'] + (
    meson.is_subproject() ? [] : ['buildtype=release']),
)

add_project_arguments('-D_GNU_SOURCE', language: 'c')

# Some CPUs, such as ARMv5, leave atomics of one byte or of eight to a library.
atomic_link_flags = meson.get_compiler('c').links('''
  #include <stdatomic.h>
  _Atomic char narrow;
  _Atomic long long wide;
  int main(void) { return atomic_exchange(&narrow, 1) + (int)atomic_fetch_add(&wide, 1); }''',
  name: 'atomics with no library') ? [] : ['-latomic']

threads = declare_dependency(dependencies: dependency('threads'), link_args: atomic_link_flags)

subdir('queues')
subdir('core')

admin = get_option('admin').disable_auto_if(meson.is_subproject())
if admin.allowed()
  subdir('core/admin')
endif

if installing
  subdir('core/package/cmake')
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
