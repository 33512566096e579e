"""Examples that are a few lines of Python, which a student can paste just as they were run.

No part is marked with this kind, and no author names it. Other kinds make their pools of it.
"""
