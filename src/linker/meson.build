linker_lib = static_library('linker', files('exports.c', 'link.c', 'output.c', 'rewrite.c', 'unit.c', 'variable.c'),
                            dependencies: base)
linker = declare_dependency(link_with: linker_lib, dependencies: base)
