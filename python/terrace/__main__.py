"""The command line."""

import signal
import sys

from . import _native


def main() -> int:
    # Python would notice an interrupt only after the command.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
