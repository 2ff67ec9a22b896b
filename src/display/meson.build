display_sources = files('array.c', 'bundle.c', 'note.c', 'page.c', 'table.c', 'units.c')
display_lib = static_library('display', display_sources, dependencies: base)
display = declare_dependency(link_with: display_lib, dependencies: base)
