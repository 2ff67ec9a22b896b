
# Not a test in itself: tests/test_protocol.py and tests/test_cli.py drive it.
executable('scripted', 'scripted.c', dependencies: cli)
