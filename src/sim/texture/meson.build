sim_texture_sources = files('texture.c')
