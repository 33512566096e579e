"""The course site and its marking page. The routes are thin: `workflows/` does the work."""
