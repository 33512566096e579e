"""Parts that run a course's own test command. Here, the tests do enter the sandbox."""
