"""Reads what releases 0.1.0 and 0.2.0 stored. No other code knows of their formats.

`old_folder.py` finds such a folder and backs it up, `formats.py` reads its files, `sentences.py`
what it held only as words, and `carrying.py` puts it all into a new record.
"""
