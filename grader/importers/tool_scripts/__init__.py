"""Scripts that call a tool's library. `outside_tools.py` runs each in a process of its own."""
