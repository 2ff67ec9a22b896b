cli_lib = static_library('cli', files('commands.c', 'setup.c', 'terminal.c'), dependencies: jupyter)
cli = declare_dependency(link_with: cli_lib, dependencies: jupyter)

executable('warpbook', 'main.c', dependencies: [cli, magics], install: true, install_dir: root_dir / 'bin')
