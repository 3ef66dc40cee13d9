agent_memory_sources = files()
