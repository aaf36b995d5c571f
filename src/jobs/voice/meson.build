sources += files('choices.c', 'job.c')
