project('lowtide', 'c', 'cpp',
  version: '0.4.0',
  license: 'Apache-2.0',
  meson_version: '>=0.61',
  default_options: ['c_std=c17', 'warning_level=2', 'optimization=2', 'debug=false'])

cc = meson.get_compiler('c')
# No contraction: a multiply-add fuses only where the source says so, which keeps results equal across CPUs.
add_project_arguments('-D_GNU_SOURCE', '-DLT_VERSION="@0@"'.format(meson.project_version()),
  '-ffp-contract=off', '-fno-math-errno', '-ffunction-sections',
  '-Wshadow', '-Wmissing-prototypes', '-Wno-missing-field-initializers',
  language: 'c')

add_project_link_arguments('-Wl,--gc-sections', language: ['c', 'cpp'])

libraries = [cc.find_library('m'), cc.find_library('dl'), dependency('threads')]
# Ubuntu 22.04 has these versions or newer ones. scripts/lint refuses calls into a newer GLib.
foreach name, oldest : {'glib-2.0': '2.72', 'json-c': '0.15', 'libxxhash': '0.8', 'libxml-2.0': '2.9',
                        'libarchive': '3.5', 'libzstd': '1.4.8', 'zlib': '1.2.11', 'libcurl': '7.81',
                        'libmicrohttpd': '0.9.75', 'sqlite3': '3.37', 'sndfile': '1.0.31', 'soxr': '0.1.3',
                        'kissfft-float': '131'}
  libraries += dependency(name, version: '>=' + oldest, include_type: 'system')
endforeach
foreach name : ['cld2', 'lbfgs', 'readstat']
  libraries += cc.find_library(name)
endforeach
# The reference LAPACK, linked statically. The shared one is often OpenBLAS, which starts threads in every run
# of the command, and whose results depend on the CPU.
libraries += declare_dependency(link_args: ['-l:liblapacke.a', '-l:lapack/liblapack.a', '-l:blas/libblas.a',
                                            '-l:libgfortran.so.5'])
includes = include_directories('src', '.')

# Each folder adds its files to `sources`. A folder may use only those before it.
sources = []
kernel_objects = []
foreach folder : ['base', 'kernels', 'io', 'record',
                  'formats',
                  'text', 'voice', 'learn', 'nn', 'model', 'syntax', 'predict', 'train',
                  'jobs/transcribe', 'jobs/utterance', 'jobs/history', 'jobs/history/unior', 'jobs/interview',
                  'jobs/interview/trained', 'jobs/voice',
                  'datasets/corpus', 'datasets/bws',
                  'recipes/text', 'recipes/symptoms', 'recipes/history', 'recipes/aud',
                  'recipes', 'recipes/unior', 'recipes/alhanai',
                  'output', 'service']
  subdir('src' / folder)
endforeach
subdir('web')
if get_option('b_sanitize') == 'thread'
  subdir('tests/races')
endif
core_library = static_library('lowtide-core', sources, objects: kernel_objects,
  include_directories: includes, dependencies: libraries, gnu_symbol_visibility: 'hidden', pic: true)
core = declare_dependency(link_with: core_library, include_directories: includes, dependencies: libraries)

command_sources = []
subdir('server')
subdir('cli')
lowtide = executable('lowtide', command_sources, dependencies: core, install: true)

# The build folder gets the share/lowtide that an installation has, as links.
foreach folder : ['models', 'scales', 'rules', 'training']
  run_command('mkdir', '-p', meson.project_build_root() / 'share/lowtide', check: true)
  run_command('ln', '-sfn', meson.project_source_root() / folder,
    meson.project_build_root() / 'share/lowtide' / folder, check: true)
  install_subdir(folder, install_dir: get_option('datadir') / 'lowtide')
endforeach

subdir('api')
subdir('packaging')
subdir('tests')
subdir('bench')
