"""A mirror that remembers its listings sees all that a new one does."""

import random
import shutil

from grader.kinds.pytest.guest import files
from grader.kinds.pytest.guest.files import Mirror


def change_something(root, rng):
    path = root / rng.choice(["a", "b", "a/c", "a/d", "a/c/e"])
    if not path.parent.is_dir() or path.parent.resolve() != path.parent:
        return
    if path.is_symlink() or (path.is_file() and rng.random() < 0.5):
        path.unlink()
    elif path.is_dir():
        shutil.rmtree(path)
    elif path.is_file() or rng.random() < 0.4:
        path.write_bytes(rng.randbytes(4))
    elif rng.random() < 0.8:
        path.mkdir()
    else:
        path.symlink_to(root)


def test_no_change_is_missed_however_soon_after_a_scan_it_comes(tmp_path):
    rng, root = random.Random(0), tmp_path.resolve()
    mirror = Mirror(str(root))
    for step in range(300):
        if step % 30 == 0:  # scan for long enough that the listings are trusted
            until = files._CLOCK() + 1.2 * files._TICK_SECONDS
            while files._CLOCK() < until:
                mirror.scan()
        change_something(root, rng)
        assert mirror.scan() == Mirror(str(root)).scan()
