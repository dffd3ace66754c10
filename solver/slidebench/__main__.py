"""`python -m slidebench`."""

from slidebench.cli import main

main()
