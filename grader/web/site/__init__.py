"""The course site that `grader serve` starts. `workflows/site/` does the work."""
