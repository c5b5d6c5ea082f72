"""The outside program. It reads a board such as `XX.OO....` and prints the best square for X, from 0 to 8."""

from functools import cache

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


def has_won(board: str, mark: str) -> bool:
    return any(all(board[square] == mark for square in line) for line in LINES)


def free_squares(board: str) -> list[int]:
    return [square for square, mark in enumerate(board) if mark == "."]


@cache
def worth(board: str, square: int, mark: str) -> int:
    """To the player who takes `square`, if both play their best. An earlier win is worth more."""
    board = board[:square] + mark + board[square + 1 :]
    if has_won(board, mark):
        return 1 + board.count(".")
    return -max((worth(board, reply, "O" if mark == "X" else "X") for reply in free_squares(board)), default=0)


if __name__ == "__main__":
    position = input().strip()
    print(max(free_squares(position), key=lambda square: worth(position, square, "X")))
