"""A whole solver: slidebench run --size 2x3 --all --solver examples/breadth_first.py:solve"""


def solve(board):
    width, queue, seen = board.shape[1], [(board.ravel().tolist(), "")], set()
    for tiles, moves in queue:
        if tiles == sorted(tiles):
            return moves
        for move, step in {"u": -width, "d": width, "l": -1, "r": 1}.items():
            cell = (blank := tiles.index(0)) + step
            if 0 <= cell < len(tiles) and (move in "ud" or cell // width == blank // width):
                after = [{0: tiles[cell], tiles[cell]: 0}.get(tile, tile) for tile in tiles]
                if tuple(after) not in seen:
                    seen.add(tuple(after))
                    queue.append((after, moves + move))
