"""The entry point of the `grader` command, and how failures become messages and exit codes."""

import gc
import sys
import traceback

from grader.cli import stopping
from grader.cli.status import showing_status
from grader.errors import GraderFault, InputError

# Imports and suites make many objects and little garbage, so Python's own 700 wastes time.
OBJECTS_BETWEEN_COLLECTIONS = 20_000


def main() -> None:
    try:
        stopping.stop_on_signals()
        _run_command()
    except BaseException as error:
        # An interruption can come out as any exception, such as that of an import that it broke.
        if stopping.was_interrupted() and not (isinstance(error, SystemExit) and not error.code):
            stopping.wind_up()
            sys.exit(stopping.INTERRUPTED)
        if not isinstance(error, Exception):
            raise
        sys.exit(_report(error))


def _run_command() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace", line_buffering=True)  # type: ignore[union-attr]
    with showing_status():
        from grader.cli.commands import app  # only now, so that Ctrl-C here gives no traceback

        app(prog_name="grader")


def _report(error: Exception) -> int:
    """Print the failure, and return its exit code."""
    from grader.cli.options import Exit

    if isinstance(error, (InputError, GraderFault, OSError)):
        print(f"error: {error}", file=sys.stderr)
        return Exit.BAD_INPUT if isinstance(error, InputError) else Exit.FAULT
    traceback.print_exception(error)
    print("error: this is a fault of the grader. Please report it.", file=sys.stderr)
    return Exit.FAULT
