python.install_sources('warpbook/__init__.py', 'warpbook/bridge.py', subdir: 'warpbook')

# A second kernelspec, where Jupyter looks: a wheel's data folder is the environment's prefix.
install_data(kernelspec, install_dir: get_option('datadir') / kernelspec_dir)
