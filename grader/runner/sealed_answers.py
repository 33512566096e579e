"""Answers to borrowed calls that a worker holds in advance, and can open only by making the call.

The host sends a case the answers that a classmate got in it, which saves a round trip for each.
Each is encrypted with a hash of its own call and of all that came before it in the case. So code
that reads the worker's memory learns no more than it could by calling the function.
"""

from __future__ import annotations

from binascii import a2b_base64, b2a_base64
from hashlib import sha256, shake_256


def extended(history: str, message: bytes) -> str:
    """A history is a hash of a case's calls and answers so far. This adds one of them to it."""
    return sha256(history.encode() + message).hexdigest()


def label_of(history: str) -> str:
    """The name under which an answer is filed. The history cannot be worked out from it."""
    return sha256(b"label " + history.encode()).hexdigest()[:32]


def seal(history: str, answer: bytes) -> str:
    """`history` ends with the call that this answers."""
    return b2a_base64(_masked(history, answer), newline=False).decode()


def unseal(history: str, sealed: str) -> bytes:
    return _masked(history, a2b_base64(sealed))


def _masked(history: str, data: bytes) -> bytes:
    """Masking twice gives the data back."""
    mask = shake_256(b"mask " + history.encode()).digest(len(data))
    masked = int.from_bytes(data, "big") ^ int.from_bytes(mask, "big")
    return masked.to_bytes(len(data), "big")
