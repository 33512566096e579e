"""The sandbox's side of a part made of tests, and the encoding that both sides share."""
