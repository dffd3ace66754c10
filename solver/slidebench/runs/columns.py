"""The rows of format version 1. Each is one board, solver and repeat; missing numbers are null.

Lengths are null unless the status is `solved`. `docs/runs.md` explains each column.
"""

import pyarrow as pa

from slidebench.solvers.contract import PHASES

PHASE_LENGTHS = [f"phase{phase}_length" for phase in range(PHASES)]
# Moves that trimming saves: inside each phase, and between a phase and those before it.
PHASE_SAVED = [f"phase{phase}_saved" for phase in range(PHASES)]
SEAM_SAVED = [f"seam{phase}_saved" for phase in range(1, PHASES)]
# The same by kind of pair, in the order of the first move's code.
PAIR_SAVED = ["ud_saved", "lr_saved", "rl_saved", "du_saved"]

_TEXT, _COUNT = pa.large_string(), pa.int32()

SCHEMA = pa.schema(
    [
        ("board", pa.int64()),
        ("name", _TEXT),
        ("tiles", _TEXT),
        ("height", _COUNT),
        ("width", _COUNT),
        ("goal", _TEXT),
        ("solver", _TEXT),
        ("repeat", _COUNT),
        ("status", _TEXT),
        ("reason", _TEXT),
        ("raw_length", _COUNT),
        ("trimmed_length", _COUNT),
        ("loops_length", _COUNT),
        ("window_length", _COUNT),
        # These four belong to the board, and are the same in all its rows.
        ("optimal_length", _COUNT),
        ("lower_bound", _COUNT),
        ("best_length", _COUNT),
        ("stated_length", _COUNT),
        ("seconds", pa.float64()),
        ("cpu_seconds", pa.float64()),
        ("batch_timed", pa.bool_()),
        ("nodes", pa.int64()),
        ("raw_multi_length", _COUNT),
        ("trimmed_multi_length", _COUNT),
        *((name, _COUNT) for name in PHASE_LENGTHS + PHASE_SAVED + SEAM_SAVED + PAIR_SAVED),
        ("moves", _TEXT),
        ("example_moves", _TEXT),  # for the report's player only
    ]
)

ROW_COLUMNS = [name for name in SCHEMA.names if name != "example_moves"]
