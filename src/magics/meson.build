magics_sources = files(
  'buffer.c',
  'buffers.c',
  'check.c',
  'comparison.c',
  'device.c',
  'expect.c',
  'expression.c',
  'help.c',
  'interpreter.c',
  'program.c',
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
