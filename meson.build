project('calor', 'c',
  version: '0.1.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
app_id = 'org.calor.Calor'
completions_dir = get_option('datadir') / 'bash-completion' / 'completions'

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DCALOR_VERSION="@0@"'.format(meson.project_version()),
  '-DGETTEXT_PACKAGE="calor"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-Wformat=2',
  '-Wmissing-prototypes',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wno-missing-field-initializers',
  '-Wno-unused-parameter',
  language: 'c',
)

gio_dep = [dependency('gio-2.0', version: '>= 2.74'), dependency('gio-unix-2.0')]
json_dep = dependency('json-glib-1.0')
m_dep = cc.find_library('m')
zstd_dep = dependency('libzstd')

if get_option('gui')
  gnome = import('gnome')
  i18n = import('i18n')
  subdir('data')
  subdir('po')
  subdir('ui')
endif
subdir('src')
install_headers('include/calor.h', 'include/calor.f90')
if get_option('tests')
  subdir('tests')
endif
