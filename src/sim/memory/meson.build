sim_sources += files('memory.c')
