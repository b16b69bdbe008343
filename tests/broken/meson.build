# The cases are meant to fail, so a sanitizer has nothing to add.
if get_option('b_sanitize') == 'none'
  flawed = executable('backend-flawed',
    'flaws.c', '../backend/sequential.c', '../backend/concurrent.c', '../backend/items.c',
    link_args: '-Wl,--wrap=tide_store_' + ',--wrap=tide_store_'.join(
      'push', 'pop', 'is_empty', 'resize', 'sweep'),
    dependencies: [harness, variants['mutex']],
  )
  test('broken-backends', python, args: [files('expect.py'), flawed],
       protocol: 'tap', suite: 'broken', timeout: 0)
endif
