"""Slow twins of the short solver's score. A board gives each cell's goal cell."""

import math
from itertools import combinations


def short_cost(board, width, home, weights):
    """The terms for tiles, neighbours and conflicts, each rounded to 64ths."""
    tiles = [
        (divmod(cell, width), divmod(goal, width))
        for cell, goal in enumerate(board)
        if goal != home
    ]
    height, total = len(board) // width, 0
    for (row, column), (goal_row, goal_column) in tiles:
        steps = abs(goal_row - row) + abs(goal_column - column)
        square = (goal_row - row) ** 2 + (goal_column - column) ** 2
        away = weights.square * square + (weights.linear * steps + weights.root * math.sqrt(steps))
        total += round(64 * away)
        if goal_row == height - 1 and steps:
            total += round(64 * weights.last_row * (steps + 1))
    walls = [(row, column) for row in range(height) for column in (-1, width)]
    walls += [(row, column) for row in (-1, height) for column in range(width)]
    goal_of = dict(tiles) | {wall: wall for wall in walls}
    for along, across in (0, 1), (1, 0):
        for cell, goal in goal_of.items():
            if other := goal_of.get((cell[0] + across, cell[1] + along)):
                ahead, aside = other[along] - goal[along], other[across] - goal[across]
                gap = abs(ahead - 1) + abs(aside)
                apart = weights.gap_root * math.sqrt(gap) + weights.gap * (gap > 0)
                passing = (ahead < 0) * (weights.crossed + weights.swapped * (aside == 0))
                total += round(64 * (apart + passing))
        for (cell, goal), (later, other) in combinations(tiles, 2):
            in_line = cell[across] == later[across] == goal[across] == other[across]
            total += round(64 * weights.conflict) * (in_line and goal[along] > other[along])
    return total
