"""What every kind of part must offer, and the code that the kinds share."""
