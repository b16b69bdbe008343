# Each pkg-config module that the library needs, its least version, and its Debian package.
admin_modules = {
  'libmicrohttpd': ['0.9.74', 'libmicrohttpd-dev'],
  'jansson': ['2.13', 'libjansson-dev'],
  'inih': ['0', 'libinih-dev'],
  'libcurl': ['7.68', 'libcurl4-openssl-dev'],
  'gnutls': ['3.6', 'libgnutls28-dev'],
}
admin_libraries = [
  meson.get_compiler('c').find_library('m'),
  meson.get_compiler('c').find_library('dl', required: false),
]
foreach module, needs : admin_modules
  library = dependency(module, version: '>=' + needs[0], required: false)
  admin = admin.require(library.found(),
    error_message: 'it needs the pkg-config module @0@ >= @1@: install @2@'.format(
      module, needs[0], needs[1]))
  admin_libraries += library
endforeach
if not admin.allowed()
  subdir_done()
endif

admin_sources = files(
  'admin.c',
  'common/claim.c',
  'common/file.c',
  'common/loop.c',
  'common/sample.c',
  'common/text.c',
  'common/usage.c',
  'config/apply.c',
  'config/change.c',
  'config/document.c',
  'config/hook_keys.c',
  'config/hooks.c',
  'config/keys.c',
  'config/limits.c',
  'config/member.c',
  'config/record.c',
  'config/registry.c',
  'config/reloader.c',
  'config/section.c',
  'config/store.c',
  'config/value.c',
  'config/writers.c',
  'events/delivery.c',
  'events/events.c',
  'events/formats.c',
  'events/hook.c',
  'events/journal.c',
  'events/notifier.c',
  'events/outbox.c',
  'http/dump.c',
  'http/guard.c',
  'http/listener.c',
  'http/overview.c',
  'http/patch.c',
  'http/request.c',
  'http/routes.c',
  'http/server.c',
  'http/views.c',
  'monitor/alarms.c',
  'monitor/blame.c',
  'monitor/history.c',
  'monitor/metrics.c',
  'monitor/monitor.c',
  'monitor/quota_changes.c',
  'tuner/controller.c',
  'tuner/forecast.c',
  'tuner/interval.c',
  'tuner/report.c',
  'tuner/room.c',
  'tuner/saturation.c',
  'tuner/tuner.c',
)

subdir('page')

admin_include = include_directories('include')
admin_header = files('include/tidepool/admin.h')
documented_headers += admin_header

admin_parts = static_library('admin', admin_sources, admin_page,
  include_directories: [admin_include, public_include],
  dependencies: [threads, admin_libraries],
  gnu_symbol_visibility: 'hidden',
  override_options: 'c_std=c11',
  pic: true,
)

# With no core linked, so that a test can choose its backend.
admin_alone = declare_dependency(
  link_with: admin_parts,
  include_directories: [admin_include, public_include],
  dependencies: [threads, admin_libraries],
)

tidepool_admin = build_target('tidepool-admin',
  objects: admin_parts.extract_all_objects(recursive: false),
  dependencies: [tidepool_dep, admin_libraries],
  kwargs: public_library,
)

tidepool_admin_dep = declare_dependency(
  link_with: tidepool_admin,
  include_directories: admin_include,
  dependencies: tidepool_dep,
)
meson.override_dependency('tidepool-admin', tidepool_admin_dep)

if installing
  install_headers(admin_header, subdir: 'tidepool')
  install_data('prometheus-rules.yml', 'grafana-dashboard.json')
  # Plain flags, so that users of the shared library need none of the -dev packages.
  admin_link_flags = ['-lmicrohttpd', '-ljansson', '-linih', '-lcurl', '-lgnutls', '-lm', '-ldl']
  # A static link takes what those need in turn, as far as this system has it to link with.
  admin_static_flags = admin_link_flags
  pkg_config = find_program('pkg-config', required: false)
  if pkg_config.found() and not meson.is_cross_build()
    foreach flag : run_command(pkg_config, '--static', '--libs', admin_modules.keys(),
                               check: false).stdout().split()
      if not flag.startswith('-l') or meson.get_compiler('c').find_library(
          flag.substring(2), required: false).found()
        # Meson keeps the first of a repeated flag, but archives need the last.
        others = []
        foreach other : admin_static_flags
          others += other == flag ? [] : [other]
        endforeach
        admin_static_flags = others + flag
      endif
    endforeach
  endif
  pkgconfig.generate(
    name: 'tidepool-admin',
    description: 'Metrics, alarms, a config file and an admin page for tidepool',
    requires: 'tidepool',
    libraries: ['-L${libdir}', '-ltidepool-admin', static_only ? admin_link_flags : []],
    libraries_private: admin_static_flags,
  )
endif
