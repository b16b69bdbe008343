# The library exactly as users build it. The script "run" builds these and judges what they print.
foreach name, variant : variants
  executable('user-' + name, 'correct.c', 'wrong.c',
             dependencies: [harness, variant], build_by_default: false)
  shared_library('tidepool-' + name, objects: core_objects, sources: backends[name]['source'],
                 dependencies: [threads, backends[name]['libraries']],
                 gnu_symbol_visibility: 'hidden', build_by_default: false)
endforeach
