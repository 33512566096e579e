"""Runs an ordinary pytest file on the host, against a submission that is in the sandbox."""
