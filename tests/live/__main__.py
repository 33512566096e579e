"""Starts one of the tests' servers, to try by hand: python -m tests.live moodle|canvas|gitea."""

import argparse
import signal
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

from tests.live.canvas import Canvas
from tests.live.gitea import Gitea
from tests.live.moodle import Moodle

parser = argparse.ArgumentParser()
parser.add_argument("system", choices=("moodle", "canvas", "gitea"))
parser.add_argument("--port", type=int, default=0)
parser.add_argument("--students", type=int, default=5)
arguments = parser.parse_args()
signal.signal(signal.SIGTERM, signal.default_int_handler)
with tempfile.TemporaryDirectory() as scratch, suppress(KeyboardInterrupt):
    if arguments.system == "gitea":
        server = Gitea(Path(scratch), arguments.port)
        print("export", *(f"{name}={value}" for name, value in server.signed_in.items()))
    else:
        kind = Moodle if arguments.system == "moodle" else Canvas
        server = kind(arguments.students, arguments.port)
    with closing(server):
        print(server.address, flush=True)
        while True:
            time.sleep(3600)
