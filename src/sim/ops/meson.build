sim_sources += files('bits.c', 'compare.c', 'convert.c', 'float.c', 'fragment.c', 'integer.c', 'matrix_move.c',
                     'matrix_product.c', 'modifiers.c', 'number.c', 'packed.c')
