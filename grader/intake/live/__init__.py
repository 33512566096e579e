"""Systems that the grader talks to: Moodle, Canvas and git. Each is one module or folder."""
