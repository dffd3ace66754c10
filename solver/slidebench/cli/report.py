"""`slidebench report`."""

import slidebench as sb
from slidebench.cli import options


def report(run: options.RunFolder) -> None:
    """Write RUN/report.html, for a finished or a partial run.

    \b
    Example:
      slidebench report reports/example
    """
    stored = sb.Run(run)
    path = stored.report()
    print(f"{stored}\n\nReport: {path}")
