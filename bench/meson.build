executable('read-records', 'read_records.c', dependencies: core, build_by_default: false)
executable('text-stages', 'text_stages.c', dependencies: core, build_by_default: false)
executable('learn-jobs', 'learn_jobs.c', dependencies: core, build_by_default: false)
executable('kernel-limits', 'kernel_limits.c', dependencies: core, build_by_default: false)
