"""The sandbox's side: it records what tests do with the reference, and runs snippets."""
