# These files are built into the library, where lt_asset finds them by name.
assets = files(
  'style.css',
  'bws.html',
  'bws.css',
  'bws.js',
  'bws-link.js',
  'bws-owner.html',
  'bws-owner.js',
  'attention.js',
  'map.js',
  'serve.html',
  'serve.css',
  'serve.js',
  'openapi.json',
)
sources += custom_target('assets', input: assets, output: 'assets.c', capture: true,
  command: [find_program('../scripts/embed-assets'), '@INPUT@'])
