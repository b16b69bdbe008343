# A backend is NAME.c and a line here: the pkg-config module and Debian package that it needs, and
# what a program that links tidepool statically must link too. ck's ring is all in its header.
known_backends = {
  'mutex': {},
  'ck_ring': {'module': 'ck', 'package': 'libck-dev'},
  'wfcq': {'module': 'liburcu-cds', 'package': 'liburcu-dev', 'link': ['-lurcu-common']},
}

fs = import('fs')
backend = get_option('queue_backend')
backend_include = include_directories('.', '../core')
backend_headers = declare_dependency(include_directories: backend_include)
backend_link_flags = get_option('queue_backend_libs')

# Every backend that can be built here, so that one build tests and measures them all.
backends = {}

if backend.endswith('.c')
  path = meson.global_source_root() / fs.expanduser(backend)
  backend = fs.stem(path)
  if not fs.is_file(path)
    error('queue_backend names @0@, which is not a file'.format(path))
  elif backend in known_backends
    error('queue_backend names @0@, but "@1@" is taken: rename the file'.format(path, backend))
  endif
  backends += {backend: {
    'source': configure_file(input: 'own.c.in', output: 'own.c', configuration: {'path': path}),
    'libraries': [
      backend_headers, declare_dependency(link_args: backend_link_flags),
    ],
  }}
elif backend not in known_backends
  error('queue_backend is "@0@", which is neither the path of a .c file nor one of: @1@'.format(
    backend, ', '.join(known_backends.keys())))
elif backend_link_flags.length() > 0
  error('queue_backend_libs is for a backend of your own, but queue_backend is ' + backend)
endif

foreach name, needs : known_backends
  if name != backend and meson.is_subproject() and not get_option('bench').enabled()
    continue
  endif
  libraries = []
  if 'module' in needs
    libraries = [dependency(needs['module'], required: false, include_type: 'system')]
    if not libraries[0].found()
      if name == backend
        error('queue_backend=@0@ needs the pkg-config module @1@: install @2@'.format(
          name, needs['module'], needs['package']))
      endif
      continue
    endif
  endif
  if name == backend and 'link' in needs
    backend_link_flags = ['-L' + libraries[0].get_variable('libdir')] + needs['link']
  endif
  backends += {name: {'source': files(name + '.c'), 'libraries': [libraries, backend_headers]}}
endforeach
