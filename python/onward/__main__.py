"""The `onward` command: the C++ program's own front end, with pyarrow at hand for Parquet."""

import os
import signal
import sys

from . import _core


def main() -> int:
    # Python's own handlers would hold Ctrl-C back until the command ends, and hide a closed pipe.
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    return _core.run_command([os.fsencode(argument) for argument in sys.argv])


if __name__ == "__main__":
    sys.exit(main())
