"""Moodle, through the web services of its mobile app. A teacher's own token is enough."""
