# The adapters of docs/examples. Each is compiled once and unoptimised, as Eigen and Asio take long.
# A sanitizer would see nothing of what these libraries do to order their threads.
if get_option('b_sanitize') != 'none' or not add_languages('cpp', native: false, required: false)
  subdir_done()
endif

adapted = {
  'fftw.c': [dependency('fftw3', version: '>=3.3.9', required: false),
             meson.get_compiler('c').find_library('fftw3_threads', required: false)],
  'jxl.c': [dependency('libjxl', version: '>=0.7', required: false, include_type: 'system'),
            dependency('libjxl_threads', required: false, include_type: 'system')],
  'eigen.cpp': [dependency('eigen3', required: false, include_type: 'system')],
  'asio.cpp': meson.get_compiler('cpp').has_header('asio/execution.hpp') ? [] : [
    dependency('', required: false)],
}

unoptimised = ['-O0', '-g0', '-U_FORTIFY_SOURCE']
situations = static_library('situations', 'situations.c', '../harness/fixture.c',
  c_args: unoptimised, include_directories: harness_include, dependencies: headers_only)
foreach source, libraries : adapted
  present = true
  foreach library : libraries
    present = present and library.found()
  endforeach
  if not present
    continue
  endif
  title = source.split('.')[0]
  user = static_library(title, source, c_args: unoptimised, cpp_args: unoptimised,
    include_directories: harness_include, dependencies: [headers_only, libraries])
  foreach name, variant : variants
    runner = executable(title + '-' + name, link_whole: [situations, user],
                        dependencies: [harness, variant, libraries], link_language: 'cpp')
    test('/'.join(name, 'adapters', title), runner, protocol: 'tap', suite: ['adapters', name],
         timeout: 0)
  endforeach
endforeach
