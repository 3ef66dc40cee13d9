agent_io_sources = files()
