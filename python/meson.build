python.install_sources('warpbook/__init__.py', 'warpbook/bridge.py', subdir: 'warpbook')

# A second kernelspec, where Jupyter looks: a wheel's data folder is the environment's prefix.
# These are copies, since meson-python installs a file in one place only.
foreach file : kernelspec
  configure_file(input: file, output: '@PLAINNAME@', copy: true, install_dir: get_option('datadir') / kernelspec_dir)
endforeach
