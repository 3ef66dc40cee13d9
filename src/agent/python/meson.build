agent_python_sources = files()
