# How a public library is built and installed. A subproject is linked statically and installs
# nothing, unless its default_library is "shared".
library_kind = get_option('default_library')
if meson.is_subproject() and library_kind == 'both'
  library_kind = 'static'
endif
static_only = library_kind == 'static'
installing = not (meson.is_subproject() and static_only)

# Raise this with any change that breaks a program linked against an earlier release.
soversion = '0'

# The keyword arguments of build_target().
public_library = {
  'target_type': library_kind == 'both' ? 'both_libraries' : library_kind + '_library',
  'gnu_symbol_visibility': 'hidden',
  'override_options': 'c_std=c11',
  'install': installing,
}
if not static_only
  public_library += {
    'version': meson.project_version(),
    'soversion': soversion,
    'link_args': '-Wl,--version-script=' + meson.current_source_dir() / 'tidepool.map',
    'link_depends': files('tidepool.map'),
  }
endif

pkgconfig = import('pkgconfig')

# CMake finds the headers from where its own files are, so that the prefix can be moved.
include_from_lib = get_option('prefix') / get_option('includedir')
if not fs.is_absolute(get_option('libdir'))
  include_from_lib = get_option('includedir')
  foreach level : get_option('libdir').split('/')
    include_from_lib = '..' / include_from_lib
  endforeach
endif

foreach file : installing ? ['tidepool-config.cmake', 'tidepool-config-version.cmake'] : []
  configure_file(
    input: file + '.in',
    output: file,
    format: 'cmake@',
    configuration: {
      'version': meson.project_version(),
      'backend': backend,
      'backend_link_flags': ';'.join(backend_link_flags),
      'include_from_lib': include_from_lib,
      'library_kind': library_kind,
      'pointer_size': meson.get_compiler('c').sizeof('void *'),
      'soversion': soversion,
    },
    install_dir: get_option('libdir') / 'cmake/tidepool',
  )
endforeach
