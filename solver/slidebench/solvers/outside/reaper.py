"""A script that outlives its parent just long enough to kill the parent's children.

It reads `+PID` and `-PID` lines. Its input ends when the parent does, even by `kill -9`.
It imports nothing from the package, so that it starts at once.
"""

import os
import signal
import sys
from contextlib import suppress


def kill_group(pid: int) -> None:
    """Kill a process that leads its own group, and the group."""
    with suppress(OSError):
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)


if __name__ == "__main__":
    living: set[int] = set()
    for line in sys.stdin:
        (living.add if line[0] == "+" else living.discard)(int(line[1:]))
    for pid in living:
        kill_group(pid)
