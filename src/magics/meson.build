magics_sources = files(
  'arguments.c',
  'assembly.c',
  'buffer.c',
  'buffers.c',
  'check.c',
  'comparison.c',
  'device.c',
  'expect.c',
  'expression.c',
  'files.c',
  'help.c',
  'interpreter.c',
  'pictures.c',
  'program.c',
  'residency.c',
  'settings.c',
  'shell.c',
  'show.c',
  'table.c',
  'who.c',
  'writefile.c',
)
magics_dependencies = [session, formats, reference, cuda_headers]
magics_lib = static_library('magics', magics_sources, dependencies: magics_dependencies)
magics = declare_dependency(link_with: magics_lib, dependencies: magics_dependencies)
