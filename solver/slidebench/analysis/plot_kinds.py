"""The kinds of plot. `--help` lists them, so this module imports nothing."""

PLOT_KINDS = {
    "means": "mean length at each trim level, against the optimum or its bounds",
    "trimming": "raw against trimmed length, a point for each board",
    "lengths": "distributions of raw and trimmed length",
    "savings": "distribution of the moves that trimming saves",
    "phases": "moves in each phase, before and after trimming inside it",
    "waste": "moves saved inside each phase and at the seams between phases",
    "gap": "distribution of the moves beyond the optimum, or beyond the lower bound",
    "profile": "performance profile: boards within a factor of the shortest solution",
    "times": "time a board for each solver",
    "tradeoff": "mean length against mean time",
    "solved": "boards solved within a given time",
    "time-profile": "performance profile: boards within a factor of the fastest solver",
    "time-by-depth": "time against optimal length",
    "nodes-by-depth": "nodes against optimal length",
    "growth": "mean length against board size, with the fitted constant",
    "growth-constant": "mean length over n cubed against board size, beside the known constants",
    "savings-by-size": "per cent saved by trimming against board size",
}
