# VTune's names for the programs, in a folder that users put on their PATH. The build tree has it
# too. The links are relative, so that either tree can move.
compat_dir = get_option('libexecdir') / 'calor' / 'compat'
compat_build_dir = meson.project_build_root() / 'libexec' / 'calor' / 'compat'
compat_programs = {'cli/calor': ['vtune', 'amplxe-cl', 'inspxe-cl']}
if get_option('gui')
  compat_programs += {'gui/calor-gui': ['vtune-gui', 'amplxe-gui']}
endif

bindir_from_compat = run_command('realpath', '-ms',
  '--relative-to', get_option('prefix') / compat_dir, get_option('prefix') / get_option('bindir'),
  check: true,
).stdout().strip()

run_command('mkdir', '-p', compat_build_dir, check: true)
foreach path, names : compat_programs
  foreach name : names
    run_command('ln', '-sfn', '../../../src' / path, compat_build_dir / name, check: true)
    install_symlink(name,
      install_dir: compat_dir,
      pointing_to: bindir_from_compat / path.split('/')[1],
    )
  endforeach
endforeach
