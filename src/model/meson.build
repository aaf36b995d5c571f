sources += files(
  'catalog.c',
  'checksum.c',
  'download.c',
  'folder.c',
  'hub.c',
  'hub_settings.c',
  'repository.c',
  'snapshot.c',
  'tensors.c',
)
