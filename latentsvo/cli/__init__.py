"""The command line: argument parsing and printing, nothing else. Commands import what they need when they run."""

import atexit
import errno
import gc
import signal
import sys

from latentsvo._base.errors import InputError
from latentsvo.cli import output
from latentsvo.cli.app import build_app

_NO_ROOM = {
    errno.ENOSPC: "no space is left on the disk of the output, or of the temporary folder (TMPDIR). "
    "Free some and try again.",
    errno.EDQUOT: "your disk quota is used up, so the output is incomplete. Free some space and try again.",
    errno.EFBIG: "a file has reached the limit on its size (see ulimit -f), so the output is incomplete.",
}


def main() -> None:
    """Run a command. A user's mistake ends in one message and exit status 1, or 2 for a wrong option."""
    # Searching the libraries' objects for garbage, as they load and at the exit, would add a third to a short count.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that temporary files are removed
    try:
        with output.written_in_full(), output.reporting():
            build_app("".join(sys.argv[1:2]))(prog_name="latentsvo")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        pass
    except MemoryError:
        output.note("Error: out of memory. Use less input, or lower --rank, --verbs, --nouns or --contexts.")
        sys.exit(1)
    except (InputError, OSError) as error:
        output.note(f"Error: {_NO_ROOM.get(getattr(error, 'errno', 0), error)}")
        sys.exit(1)
