"""Teams: `listing.py` reads the file of them, and `membership.py` finds their members."""
