datadir = get_option('datadir')
if meson.can_run_host_binaries()
  custom_target('descriptions',
    output: ['lowtide.1', 'lowtide.bash', '_lowtide', 'lowtide.fish'],
    command: [find_program('describe'), lowtide, '@OUTDIR@'],
    depend_files: ['help.awk', 'man.awk', 'completion.awk', 'lowtide.1.in',
                   'completion.bash', 'completion.zsh', 'completion.fish'],
    install: true,
    install_dir: [get_option('mandir') / 'man1', datadir / 'bash-completion/completions',
                  datadir / 'zsh/site-functions', datadir / 'fish/vendor_completions.d'])
endif
install_subdir('../docs', install_dir: datadir / 'doc/lowtide', strip_directory: true)
install_subdir('../examples', install_dir: datadir / 'doc/lowtide', exclude_directories: '__pycache__')
