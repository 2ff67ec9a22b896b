session_sources = files(
  'buffers.c',
  'build.c',
  'cell.c',
  'complaints.c',
  'devices.c',
  'doctor.c',
  'execution.c',
  'findings.c',
  'launch_table.c',
  'magic.c',
  'modules.c',
  'operands.c',
  'outcome.c',
  'process.c',
  'remote.c',
  'run.c',
  'session.c',
  'surroundings.c',
  'unused.c',
)
session_lib = static_library('session', session_sources, dependencies: [cell, compiler, display])
session = declare_dependency(link_with: session_lib, dependencies: [cell, compiler, display])
