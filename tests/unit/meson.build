
# Not a test in itself: tests/test_protocol.py and tests/test_cli.py drive it.
executable('scripted', 'scripted.c', dependencies: cli)
test('display', executable('test_display', 'test_display.c', dependencies: display))
test('formats', executable('test_formats', 'test_formats.c', dependencies: formats))

if get_option('simulator')
  # tests/test_sim_exec.py drives it.
  executable('run_ptx', 'run_ptx.c', dependencies: sim_engine)
endif
