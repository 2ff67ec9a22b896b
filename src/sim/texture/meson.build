sim_sources += files('instructions.c', 'sample.c', 'texture.c')
