"""IDA*, its heuristics and their tables."""
