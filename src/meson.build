# A folder depends only on those above it.
subdir('base')
subdir('jupyter')
subdir('formats')
subdir('display')
subdir('cell')
subdir('compiler')
if get_option('simulator')
  subdir('sim')
endif
subdir('runner')
subdir('session')
subdir('magics')
subdir('cli')
