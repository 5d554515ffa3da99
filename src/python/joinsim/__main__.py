"""The `joinsim` command."""

import signal
import sys

from joinsim import _core


def main() -> int:
    # Python changes these two, and the program expects them as a shell leaves them.
    for name in ("SIGINT", "SIGPIPE"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_DFL)
    return _core.run_in_terminal(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
