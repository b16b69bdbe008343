# The headers are the one place where functions and types are documented.
custom_target('man',
  input: documented_headers,
  output: ['man3', 'tidepool.7'],
  command: [
    find_program('python3'), '-B', files('generate.py'),
    '--version', meson.project_version(),
    '--overview', files('tidepool.7.in'),
    '--output', '@OUTDIR@', '@INPUT@',
  ],
  depend_files: 'kerneldoc.py',
  install: true,
  install_dir: [get_option('mandir'), get_option('mandir') / 'man7'],
  install_tag: 'man',
)
