"""Canvas, through its REST API, signed in by OAuth2."""
