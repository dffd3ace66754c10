"""Slow, obvious twins of the trim levels. Moves are strings, and boards are tuples of tiles."""

import random
from itertools import count

import naive


def board_with_blank(cells, blank):
    return tuple(0 if cell == blank else cell + 1 for cell in range(cells))


def random_walk(board, width, length, seed, undo=0.0):
    """Legal moves, each undoing the last with chance `undo`."""
    shuffler, moves = random.Random(seed), ""
    while len(moves) < length:
        legal = [move for move in "ulrd" if naive.play(board, width, move)]
        back = [move for move in legal if moves and not naive.trim(moves[-1] + move)]
        onward = [move for move in legal if move not in back]
        move = shuffler.choice(back if back and shuffler.random() < undo else onward)
        board, moves = naive.play(board, width, move), moves + move
    return moves


def positions(board, width, moves):
    boards = [board]
    for move in moves:
        boards.append(naive.play(boards[-1], width, move))
    return boards


def cut_loops(board, width, moves):
    """Cancel pairs; then go back whenever a position comes again."""
    boards, kept = [board], ""
    for move in naive.trim(moves):
        boards.append(naive.play(boards[-1], width, move))
        first = boards.index(boards[-1])
        boards, kept = boards[: first + 1], (kept + move)[:first]
    return kept


def distance(board, other, width):
    """The fewest moves between two boards that have a way, by searching from both."""
    near, far = {board}, {other}
    for moves in count():
        if near & far:
            return moves
        near, far = far, {naive.play(one, width, move) for one in near for move in "ulrd"} - {None}


def box_distance(moves):
    """The fewest moves that do what `moves` do without leaving the rectangle that they span."""
    rows = [sum(naive.STEPS[move][0] for move in moves[:end]) for end in range(len(moves) + 1)]
    columns = [sum(naive.STEPS[move][1] for move in moves[:end]) for end in range(len(moves) + 1)]
    height, width = max(rows) - min(rows) + 1, max(columns) - min(columns) + 1
    board = board_with_blank(height * width, -min(rows) * width - min(columns))
    return distance(board, naive.play(board, width, moves), width)
