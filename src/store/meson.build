sources += files(
  'checksum.c',
  'download.c',
  'folder.c',
  'hub.c',
  'tensors.c',
)
