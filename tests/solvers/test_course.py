import json

import pytest
from hypothesis import given

import naive
from helpers import solvable_boards
from slidebench import InputError, NotSolvedError, Puzzle


def puzzle_of(rows):
    return Puzzle(len(rows), len(rows[0]), rows)


def test_the_courses_cases(shared):
    for case in json.loads((shared / "reference/course_cases.json").read_text()):
        puzzle = puzzle_of(case["board"])
        result = getattr(puzzle, case["method"])(*case["args"])
        if "expected" in case:
            assert result == case["expected"], case
        else:
            assert getattr(puzzle, case["holds_after"]["method"])(*case["holds_after"]["args"]), (
                case
            )


def test_accessors_give_plain_ints_and_copies():
    rows = [[1, 2, 0], [3, 4, 5]]
    puzzle = puzzle_of(rows)
    twin, rows[0][0] = puzzle.clone(), 9
    puzzle.set_number(0, 0, 2)
    assert puzzle.clone().get_number(0, 1) == 2
    puzzle.set_number(0, 1, 1)
    assert (str(puzzle), str(twin)) == ("[2, 1, 0]\n[3, 4, 5]\n", "[1, 2, 0]\n[3, 4, 5]\n")
    facts = [
        twin.get_height(),
        twin.get_width(),
        twin.get_number(1, 1),
        *twin.current_position(0, 0),
    ]
    assert facts == [2, 3, 4, 0, 2]
    assert {type(fact) for fact in facts} == {int}
    assert str(Puzzle(2, 2)) == "[0, 1]\n[2, 3]\n"


@given(solvable_boards(6))
def test_the_steps_keep_the_invariants_and_add_up_to_solve_puzzle(case):
    (height, width), board = case
    puzzle = puzzle_of([board[row * width :][:width] for row in range(height)])
    whole = puzzle.clone().solve_puzzle()
    row, column = puzzle.current_position(0, 0)
    moves = "r" * (width - 1 - column) + "d" * (height - 1 - row)
    puzzle.update_puzzle(moves)
    for row in range(height - 1, 1, -1):
        for column in range(width - 1, 0, -1):
            moves += puzzle.solve_interior_tile(row, column)
        moves += puzzle.solve_col0_tile(row)
    for column in range(width - 1, 1, -1):
        moves += puzzle.solve_row1_tile(column) + puzzle.solve_row0_tile(column)
    assert moves + puzzle.solve_2x2() == whole == naive.PhaseSolver(board, width).solve()
    assert str(puzzle) == str(Puzzle(height, width))


def test_invariants_on_every_cell_of_every_2x3_board():
    for board in naive.distances(tuple(range(6)), 3):
        puzzle = puzzle_of([board[:3], board[3:]])
        for column in range(3):
            right = [cell for cell in range(6) if cell % 3 > column]
            solved = all(board[cell] == cell for cell in right)
            assert puzzle.row1_invariant(column) == (board[3 + column] == 0 and solved)
            below = board[3 + column] == 3 + column
            assert puzzle.row0_invariant(column) == (board[column] == 0 and solved and below)
            for cell in (column, 3 + column):
                holds = board[cell] == 0 and board[cell + 1 :] == tuple(range(cell + 1, 6))
                assert puzzle.lower_row_invariant(cell // 3, column) == holds


def test_the_last_2x2_takes_the_blank_anywhere():
    for board in naive.distances(tuple(range(4)), 2):
        assert naive.play(board, 2, puzzle_of([board[:2], board[2:]]).solve_2x2()) == (0, 1, 2, 3)


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("update_puzzle", ["lx"], "move 2: 'x'"),
        ("update_puzzle", ["lll"], "move 3"),
        ("solve_interior_tile", [2, 1], r"lower_row_invariant\(2, 1\)"),
        ("solve_interior_tile", [1, 2], "row over 1"),
        ("solve_col0_tile", [2], "lower_row_invariant"),
        ("solve_row1_tile", [2], "row1_invariant"),
        ("solve_row0_tile", [2], "row0_invariant"),
        ("solve_2x2", [], "outside"),
        ("get_number", [-1, 0], "off the 3x3"),
        ("set_number", [0, 0, 9], "out of range"),
    ],
)
def test_a_refused_call_changes_nothing(method, arguments, message):
    puzzle = puzzle_of([[8, 7, 6], [5, 4, 3], [2, 1, 0]])
    before = str(puzzle)
    with pytest.raises(InputError, match=message):
        getattr(puzzle, method)(*arguments)
    assert str(puzzle) == before


def test_an_unsolvable_board_takes_tile_steps_but_is_not_solved():
    puzzle = puzzle_of([[7, 8, 6], [5, 4, 3], [2, 1, 0]])
    with pytest.raises(NotSolvedError):
        puzzle.solve_puzzle()
    puzzle.solve_interior_tile(2, 2)
    assert puzzle.lower_row_invariant(2, 1)
