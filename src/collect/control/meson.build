collect_sources += files(
  'control-client.c',
  'control-server.c',
  'control-socket.c',
)
