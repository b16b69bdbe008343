# <tidepool.hpp>. Each topic is a program, since its inline functions differ with its flags.
cxx_warnings = ['-Wshadow', '-Wconversion', '-Wsign-conversion', '-Wnon-virtual-dtor']
# Optimising would take four times as long.
unoptimised = ['-O0', '-U_FORTIFY_SOURCE']
has_cxx20 = meson.get_compiler('cpp').has_argument('-std=c++20')

# name: source, standard and flags
cxx_topics = {
  'wrappers': ['wrappers.cpp', 'c++17', []],
  'composing': ['composing.cpp', 'c++17', []],
  'algorithms': ['algorithms.cpp', 'c++17', []],
  'tenants': ['tenants.cpp', 'c++17', []],
  'noexceptions': ['noexceptions.cpp', 'c++17', ['-fno-exceptions', '-fno-rtti']],
}
if has_cxx20
  cxx_topics += {'composing20': ['composing.cpp', 'c++20', []]}
endif

cxx_bridge = static_library('bridge', 'bridge.c', include_directories: harness_include)
foreach topic, build : cxx_topics
  cases = static_library(topic, build[0], cpp_args: cxx_warnings + unoptimised + build[2],
                         override_options: 'cpp_std=' + build[1], dependencies: headers_only)
  foreach name, variant : variants
    runner = executable(topic + '-' + name, link_whole: [cases, cxx_bridge],
                        dependencies: [harness, variant], link_language: 'cpp',
                        link_args: '-Wl,--wrap=_ZnwmRKSt9nothrow_t,--wrap=_ZnwjRKSt9nothrow_t')
    test('/'.join(name, 'cxx', topic), runner, protocol: 'tap', timeout: 0,
         suite: ['cxx', name] + (name == backend ? [] : ['again']))
  endforeach
endforeach

# A plugin finds the library in its host. The host loads the C++ runtime too, which would otherwise
# bind to the plugin's copies of its own templates, and so keep any C++20 plugin loaded.
plugin_host = executable('plugin-host', 'plugin_host.c', backends[backend]['source'],
  objects: core_objects, export_dynamic: true, link_language: 'cpp', link_args: '-Wl,--no-as-needed',
  dependencies: [headers_only, backends[backend]['libraries'],
                 meson.get_compiler('c').find_library('dl', required: false)])
foreach standard : has_cxx20 ? ['17', '20'] : ['17']
  plugin = shared_module('plugin' + standard, 'plugin.cpp', cpp_args: unoptimised,
                         override_options: 'cpp_std=c++' + standard, dependencies: headers_only)
  test('cxx/plugin' + standard, plugin_host, args: plugin, suite: 'cxx', timeout: 120)
endforeach
