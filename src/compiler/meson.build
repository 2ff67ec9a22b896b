# __cxa_demangle, linked statically: the kernel process does not load libstdc++.
supcxx = cc.find_library('supc++', static: true)

compiler_sources = files('advice.c', 'assembler.c', 'cache.c', 'child.c', 'compiler.c', 'demangle.c', 'diagnostics.c', 'elf_symbols.c',
                         'flags.c', 'folder.c', 'headers.c', 'job_finish.c', 'job_start.c', 'nvrtc_client.c',
                         'preprocess.c', 'product.c', 'toolkit.c', 'tools.c')
compiler_lib = static_library('compiler', compiler_sources, dependencies: [display, cuda_headers])
compiler = declare_dependency(link_with: compiler_lib, dependencies: [display, supcxx])

nvrtc_server = executable('warpbook-compiler', 'nvrtc_server.c', 'folder.c',
                          dependencies: [base, cuda_headers, libdl, threads], install: true, install_dir: private_dir)
