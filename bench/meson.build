executable('read-records', 'read_records.c', dependencies: core, build_by_default: false)
