# <tidepool.hpp>. Each topic is a program, since its inline functions differ with -fno-exceptions.
cxx_warnings = ['-Wshadow', '-Wconversion', '-Wsign-conversion', '-Wnon-virtual-dtor']
cxx_topics = {
  # Optimising this one would take four times as long.
  'wrappers': ['-O0', '-U_FORTIFY_SOURCE'],
  'noexceptions': ['-fno-exceptions', '-fno-rtti'],
}

cxx_bridge = static_library('bridge', 'bridge.c', include_directories: harness_include)
foreach topic, flags : cxx_topics
  cases = static_library(topic, topic + '.cpp', cpp_args: cxx_warnings + flags,
                         dependencies: headers_only)
  foreach name, variant : variants
    runner = executable(topic + '-' + name, link_whole: [cases, cxx_bridge],
                        dependencies: [harness, variant], link_language: 'cpp',
                        link_args: '-Wl,--wrap=_ZnwmRKSt9nothrow_t,--wrap=_ZnwjRKSt9nothrow_t')
    test('/'.join(name, 'cxx', topic), runner, protocol: 'tap', timeout: 0,
         suite: ['cxx', name] + (name == backend ? [] : ['again']))
  endforeach
endforeach
