"""`python -m slidebench.solvers.short.weights SIDE` trains that size and replaces its file.

No kernel's types may be defined here: a cached kernel would not know a class of `__main__` again.
"""

import argparse

import numpy as np

from slidebench.solvers.short.learned import weights_file
from slidebench.solvers.short.training import train

STEPS = {5: 12_000, 6: 30_000, 7: 20_000}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train the score of the solver short.")
    parser.add_argument("side", type=int, choices=STEPS)
    side = parser.parse_args().side
    np.savez_compressed(weights_file(side), **train(side, STEPS[side])._asdict())
