sim_sources += files('access.c', 'async.c',  'block.c', 'builtin.c', 'call.c', 'collective.c',
                     'control.c', 'decode.c', 'fault.c', 'fold.c', 'heap.c', 'launch.c', 'match.c', 'meet.c',
                     'module.c', 'operands.c', 'order.c', 'printf.c', 'registers.c', 'scalar.c', 'warp.c')

vector_sources = files('vector/atomic.c', 'vector/float.c', 'vector/half.c', 'vector/integer.c',
                       'vector/predicate.c', 'vector/shuffle.c', 'vector/transfer.c')
vector_variants = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  vector_variants += {'avx2': ['-mavx2', '-mfma']}
endif
foreach variant, flags : vector_variants
  sim_variants += static_library('sim_' + variant, vector_sources,
                                 c_args: sim_args + flags + ['-fno-trapping-math', '-DVARIANT=' + variant],
                                 override_options: get_option('optimization') == '0' ? [] : ['optimization=3'],
                                 dependencies: sim_dependencies, pic: true,
                                 gnu_symbol_visibility: 'hidden')
endforeach
