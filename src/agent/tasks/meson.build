agent_task_sources = files()
