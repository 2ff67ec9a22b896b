project('warpbook', 'c', version: '0.1.0', license: 'MIT', meson_version: '>=0.61',
        default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized', 'libdir=lib'])

cc = meson.get_compiler('c')
fs = import('fs')

# A wheel keeps the whole installation inside its Python package, and is built against NVIDIA's wheels.
python = get_option('wheel') ? import('python').find_installation(pure: false) : disabler()
root_dir = get_option('wheel') ? python.get_install_dir() / 'warpbook' : ''

cuda_home = get_option('toolkit')
if cuda_home == '' and get_option('wheel')
  cuda_home = run_command(python, '-c', 'import nvidia.cu13 as c; print(next(iter(c.__path__)))', check: true).stdout().strip()
elif cuda_home == ''
  nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc')
  cuda_home = fs.parent(fs.parent(nvcc.full_path()))
endif
cuda_libdirs = [cuda_home / 'lib64', cuda_home / 'lib']
cuda_headers = declare_dependency(compile_args: ['-isystem', cuda_home / 'include'])

add_project_arguments('-D_GNU_SOURCE', '-Wno-unused-parameter', '-Wno-missing-field-initializers',
                      '-DWARPBOOK_VERSION="@0@"'.format(meson.project_version()), language: 'c')

glib = dependency('glib-2.0', version: '>=2.72')
jansson = dependency('jansson')
threads = dependency('threads')
libm = cc.find_library('m')
libdl = cc.find_library('dl')
src_include = include_directories('src')

# The helper programs, the simulator and the preludes. bin/warpbook finds them relative to itself.
private_dir = root_dir / 'lib' / 'warpbook'

subdir('src')
subdir('kernelspec')
subdir('notebooks')
foreach folder : get_option('wheel') ? ['python'] : ['tests/unit', 'tests/fuzz']
  subdir(folder)
endforeach
