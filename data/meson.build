schema = files(app_id + '.gschema.xml')
install_data(schema, install_dir: get_option('datadir') / 'glib-2.0' / 'schemas')

# The window reads this copy, so that it needs no XDG_DATA_DIRS in an unusual prefix.
compiled_schema = custom_target('gschemas.compiled',
  input: schema,
  output: 'gschemas.compiled',
  command: [
    find_program('glib-compile-schemas'),
    '--strict',
    '--targetdir=@OUTDIR@',
    meson.current_source_dir(),
  ],
  build_by_default: true,
  install: true,
  install_dir: get_option('datadir') / 'calor' / 'schemas',
)

install_man('calor-gui.1')
install_data('calor-gui.bash', rename: 'calor-gui', install_dir: completions_dir)
install_subdir('icons', install_dir: get_option('datadir') / 'icons' / 'hicolor', strip_directory: true)

desktop_file = i18n.merge_file(
  input: configure_file(
    input: app_id + '.desktop.in',
    output: app_id + '.desktop.in',
    configuration: {'BINDIR': get_option('prefix') / get_option('bindir')},
  ),
  output: app_id + '.desktop',
  type: 'desktop',
  po_dir: '..' / 'po',
  install: true,
  install_dir: get_option('datadir') / 'applications',
)

metainfo_file = i18n.merge_file(
  input: app_id + '.metainfo.xml.in',
  output: app_id + '.metainfo.xml',
  po_dir: '..' / 'po',
  install: true,
  install_dir: get_option('datadir') / 'metainfo',
)

if get_option('tests')
  validations = {
    'desktop-file-validate': [desktop_file],
    'appstreamcli': ['validate', '--no-net', metainfo_file],
  }
  foreach name, arguments : validations
    validator = find_program(name, required: false)
    if validator.found()
      test(name, validator, args: arguments, suite: 'data')
    endif
  endforeach
endif
