export_sources = files(
  'build_files.c',
  'caveats.c',
  'definitions.c',
  'globals.c',
  'library.c',
  'program.c',
  'project.c',
  'repeats.c',
  'replay.c',
  'replay_buffers.c',
  'saving.c',
  'selection.c',
  'wording.c',
)
export_lib = static_library('export', export_sources, dependencies: [session, formats])
export = declare_dependency(link_with: export_lib, dependencies: [session, formats])
