"""Makes small inputs that are like recorded ones. Kinds' builders share it.

It runs on the author's machine, and sees no submission.
"""
