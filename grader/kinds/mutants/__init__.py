"""Parts that mark a student's own tests, by the known mistakes that they catch."""
