install_subdir('warpbook', install_dir: private_dir / 'include')
