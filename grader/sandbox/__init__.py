"""The Docker sandbox, its image, and the cache of what has been run."""
