"""The PyPI package `slidingpuzzle` as a `cmd:` solver, run by the Python of its own environment.

    python3 -m venv peer && peer/bin/pip install slidingpuzzle
    slidebench run --size 3x3 --count 100 \
        --solver "peer=cmd:goal=blank-last:peer/bin/python examples/slidingpuzzle_adapter.py"
"""

import sys

import slidingpuzzle

for line in sys.stdin:
    height, width, *tiles = map(int, line.split())
    board = slidingpuzzle.from_rows(*(tiles[row * width :][:width] for row in range(height)))
    result = slidingpuzzle.search(board)
    print(*slidingpuzzle.solution_as_tiles(board, result.solution), f"nodes={result.generated}")
    sys.stdout.flush()
