executable('text-stages', 'text_stages.c', dependencies: core, build_by_default: false)
executable('learn-jobs', 'learn_jobs.c', dependencies: core, build_by_default: false)
executable('kernel-limits', 'kernel_limits.c', dependencies: core, build_by_default: false)
executable('api-calls', 'api_calls.c', include_directories: '../include', link_with: shared,
  dependencies: dependency('glib-2.0', include_type: 'system'), build_by_default: false)
