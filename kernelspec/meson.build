kernelspec = files('kernel.json', 'logo-32x32.png', 'logo-64x64.png', 'logo-svg.svg')
kernelspec_dir = 'share/jupyter/kernels/warpbook'
install_data(kernelspec, install_dir: root_dir / kernelspec_dir)
