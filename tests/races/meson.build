# For the build of `make races`.
sources += files('glib_locks.c')
foreach name : ['g_mutex_lock', 'g_mutex_trylock', 'g_mutex_unlock', 'g_cond_wait', 'g_cond_wait_until', 'g_once_impl']
  libraries += declare_dependency(link_args: '-Wl,--wrap=' + name)
endforeach
