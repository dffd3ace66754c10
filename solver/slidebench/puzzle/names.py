"""The names that users choose among. It imports nothing, so that help and specs can use it."""

GOAL_NAMES = ("blank-first", "blank-last", "snail")
DEFAULT_GOAL = "blank-first"
NOTATIONS = ("blank", "blank-counts", "blank-words", "tile", "tile-counts", "tile-words", "numbers")
PHASE_NAMES = ("blank's walk", "row by row", "last two rows", "last 2x2")  # true for every goal
TRIM_LEVELS = ("pairs", "loops", "window")
