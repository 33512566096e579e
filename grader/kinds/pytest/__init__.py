"""Parts made of tests: a pytest file runs on the host, against a submission in the sandbox."""
