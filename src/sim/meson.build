# Results must not depend on the compiler fusing a multiply with an add, and registers are read as several types.
sim_args = ['-ffp-contract=off', '-fno-strict-aliasing', '-fno-math-errno']
sim_sources = []
sim_variants = []
sim_dependencies = [base, threads, cuda_headers]

subdir('memory')
subdir('ptx')
subdir('ops')
subdir('texture')
subdir('exec')
subdir('checks')

sim_engine_lib = static_library('sim_engine', sim_sources, c_args: sim_args, link_whole: sim_variants,
                                dependencies: sim_dependencies, pic: true, gnu_symbol_visibility: 'hidden')
sim_engine = declare_dependency(link_with: sim_engine_lib, dependencies: sim_dependencies)

subdir('cudart')
