# Two plugins that use the default pool: with the shared library, and each with a copy of its own.
if get_option('b_sanitize') != 'none' or static_only
  subdir_done()
endif

plugin_host = executable('host', 'host.c',
  dependencies: [threads, meson.get_compiler('c').find_library('dl', required: false)])
plugin_code = static_library('plugin', 'plugin.c', dependencies: headers_only, pic: true)
linkings = {backend + '/plugins/shared': tidepool_dep}
foreach name, variant : variants
  linkings += {name + '/plugins/static': variant}
endforeach
foreach title, library : linkings
  pair = []
  foreach which : ['a', 'b']
    pair += shared_module(title.underscorify() + '_' + which, link_whole: plugin_code,
                          dependencies: library)
  endforeach
  test(title, plugin_host, args: [title.split('/')[2], pair], suite: 'plugins', timeout: 120)
endforeach
