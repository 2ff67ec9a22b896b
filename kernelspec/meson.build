install_data('kernel.json', 'logo-32x32.png', 'logo-64x64.png', 'logo-svg.svg',
             install_dir: 'share' / 'jupyter' / 'kernels' / 'warpbook')
