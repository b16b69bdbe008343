# A backend is NAME.c and a line here: its pkg-config module and Debian package, if it needs any.
known_backends = {
  'mutex': [],
  'ck_ring': ['ck', 'libck-dev'],
  'wfcq': ['liburcu-cds', 'liburcu-dev'],
}

backend = get_option('queue_backend')
if backend not in known_backends
  error('queue_backend is "@0@", which is none of: @1@'.format(
    backend, ', '.join(known_backends.keys())))
endif

backend_include = include_directories('.')

# Every backend that can be built here, so that one build tests and measures them all.
backends = {}
foreach name, needs : known_backends
  if name != backend and meson.is_subproject() and not get_option('bench').enabled()
    continue
  endif
  libraries = []
  if needs.length() > 0
    libraries = [dependency(needs[0], required: false)]
    if not libraries[0].found()
      if name == backend
        error('queue_backend=@0@ needs the pkg-config module @1@: install @2@'.format(
          name, needs[0], needs[1]))
      endif
      continue
    endif
  endif
  backends += {name: {'source': files(name + '.c'), 'libraries': libraries}}
endforeach
