"""Shrinks and varies texts. `Varier` calls this, and checks the results against the domain."""

import re
import string
from collections.abc import Collection, Sequence
from random import Random

WORDS = (
    *("a", "i", "an", "be", "go", "cat", "dog", "sun", "egg", "eye", "sky", "owl", "tree"),
    *("book", "noon", "fish", "idea", "quiz", "lemon", "kayak", "otter", "yellow", "rhythm"),
)
_VOWELS = "aeiou"
_CONSONANTS = "".join(letter for letter in string.ascii_lowercase if letter not in _VOWELS)
_PIECES = re.compile(r"[A-Za-z]+|\d+|.", re.DOTALL)


class Disguise:
    """One renaming of words, letters and numbers. Pieces that were equal stay equal."""

    def __init__(self, rng: Random, known: Collection[object], alphabet: Sequence[str]) -> None:
        self._rng, self._known = rng, known
        self._by_word = rng.random() < 0.75 and set(_VOWELS + _CONSONANTS) <= set(alphabet)
        self._new: dict[str, str] = {}
        self._letters: dict[int, int] = {}
        for sort in (_VOWELS, _CONSONANTS):
            old = [c for c in sort if c in alphabet or c.upper() in alphabet]
            new = "".join(rng.sample(old, len(old)))
            self._letters |= str.maketrans("".join(old) + "".join(old).upper(), new + new.upper())
        self._digits = [character for character in alphabet if character.isdigit()] or ["1"]

    def of(self, text: str) -> str:
        if text in self._known:
            return text
        return re.sub(r"[A-Za-z]+|[0-9]+", lambda piece: self._piece(piece[0]), text)

    def _piece(self, piece: str) -> str:
        if piece in self._known:
            return piece
        if piece.isdigit():
            digits = self._rng.choices(self._digits, k=len(piece))
            return self._new.setdefault(piece, "".join(digits))
        if not self._by_word:
            return piece.translate(self._letters)
        unused = [word for word in WORDS if word not in self._new.values()] or WORDS
        word = self._new.setdefault(piece.lower(), self._rng.choice(unused))
        return in_case_of(piece, word)


def in_case_of(model: str, word: str) -> str:
    """The word in capitals, or with a capital first, if the model is."""
    if model.isupper() and len(model) > 1:
        return word.upper()
    return word.capitalize() if model[0].isupper() else word


def shortened(text: str, rng: Random) -> str:
    """A few of its lines, words or characters."""
    for separator in ("\n", ",", " "):
        parts = text.split(separator)
        if len(parts) > 1 and rng.random() < 0.8:
            kept = sorted(rng.sample(range(len(parts)), rng.randint(1, min(len(parts), 4))))
            return separator.join(parts[position] for position in kept)
    length = rng.randint(1, 6)
    if len(text) <= length:
        return text
    if rng.random() < 0.4:  # both ends, which keeps a palindrome or a pair of brackets
        return text[: (length + 1) // 2] + text[len(text) - length // 2 :]
    start = rng.randint(0, len(text) - length)
    return text[start : start + length]


def changed(text: str, rng: Random, alphabet: Sequence[str], words: Sequence[str]) -> str:
    """The text with one small change. `words` are the task's own."""
    pieces = _PIECES.findall(text) if rng.random() < 0.4 else list(text)
    if not pieces or not alphabet:
        return "".join(rng.choices(alphabet, k=rng.randint(1, 3))) if alphabet else text
    position = rng.randrange(len(pieces))
    match rng.randrange(9):
        case 0:
            del pieces[position]
        case 1:
            pieces.insert(position, pieces[position])
        case 2:
            pieces.insert(rng.randint(0, len(pieces)), rng.choice(alphabet))
        case 3:
            pieces[position] = pieces[position].swapcase()
        case 4:
            pieces[position] = rng.choice(pieces)
        case 5:
            half = text[: rng.randint(1, 3)]
            return half + half[::-1][rng.randint(0, 1) :]
        case 6 if " " in alphabet:
            return f"{text} {rng.choice([*text.split(), *WORDS[:8]])}"
        case 7 if words:
            pieces[position] = rng.choice(words)
        case _:
            alike = [c for c in alphabet if c.isdigit() == pieces[position].isdigit()]
            pieces[position] = rng.choice(alike or alphabet)
    return "".join(pieces)
