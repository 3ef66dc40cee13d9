agent_python_sources = files(
  'python-code.c',
  'python-frames.c',
  'python-gil.c',
  'python-interpreter.c',
  'python-memory.c',
  'python-stack.c',
)
