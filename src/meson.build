# Each layer exports its own folder as an include path and names the layers that it may use, so an
# include from any other layer does not compile.
subdir('wire')
subdir('agent')
subdir('base')
subdir('binary')
subdir('unwind')
subdir('result')
subdir('resolve')
subdir('collect')
subdir('remote')
subdir('analysis')
subdir('report')
subdir('cli')
subdir('demo')
if get_option('gui')
  subdir('gui')
endif
subdir('compat')
