export_sources = files('build_files.c', 'definitions.c', 'library.c', 'program.c', 'project.c', 'replay.c',
                       'saving.c', 'wording.c')
export_lib = static_library('export', export_sources, dependencies: [session, formats])
export = declare_dependency(link_with: export_lib, dependencies: [session, formats])
