"""`slidebench solvers`."""

import slidebench as sb


def solvers() -> None:
    """List the built-in and installed solvers.

    \b
    Example:
      slidebench solvers
    """
    for name, line in sb.list_solvers().items():
        print(f"{name:14} {line}")
    print("\nYour own: FILE.py:NAME, MODULE:NAME or cmd:PROGRAM ARGS")
