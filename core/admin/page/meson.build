page_files = files(
  'index.html', 'page.css', 'page.js',
  'model/actions.js', 'model/address.js', 'model/concerns.js', 'model/draft.js', 'model/effects.js',
  'model/listing.js', 'model/navigation.js', 'model/notices.js', 'model/poll.js', 'model/server.js',
  'model/state.js', 'model/words.js',
  'view/admin.js', 'view/charts.js', 'view/dock.js', 'view/dom.js', 'view/edits.js',
  'view/events.js', 'view/figures.js', 'view/header.js', 'view/overview.js', 'view/place.js',
  'view/plot.js', 'view/pool.js', 'view/settings.js', 'view/timeline.js', 'view/token.js',
  'view/usage.js',
  'view/charts.css', 'view/overview.css', 'view/pool.css', 'view/settings.css',
)

admin_page = custom_target('page',
  input: page_files,
  output: 'page.c',
  command: [find_program('python3'), files('embed.py'), '@OUTPUT@', '@INPUT@'],
)
