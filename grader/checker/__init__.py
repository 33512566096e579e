"""What runs on students' machines and on Gradescope. Standard library only."""
