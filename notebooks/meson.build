# `warpbook lessons DIR` copies them from here.
install_subdir('.', install_dir: root_dir / 'share/warpbook/lessons', strip_directory: true,
               exclude_files: ['meson.build'],
               exclude_directories: ['.ipynb_checkpoints', 'solutions/.ipynb_checkpoints'])
