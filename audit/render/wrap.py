"""Where a line may break on a terminal. Widths are in cells, of which a Chinese character takes two."""

import re
from collections.abc import Iterator
from itertools import pairwise

from rich.cells import cell_len, chop_cells

from audit.render.escape import printable
from audit.text.phrases import cut_short

_UNSPACED = "\u2e80-\u9fff\uf900-\ufaff\uff01-\uff60"
"""Chinese and Japanese, which put no space between words."""
_PIECE = re.compile(
    r"(?:(?P<pasted>\(?`forum-audit [^`]*`\S*|https://t\.me/\S+)"
    rf"|(?:\(?id (?=[0-9a-f]{{8}}\b))?(?:[^\s{_UNSPACED}]+|[（「【]?\S)[，。、：；！？）」】”]*)(?: ·)?"
)


def row_starts(text: str, width: int, *, for_pasting: bool = True) -> Iterator[int]:
    """Where each row after the first begins.

    A command or link that is wider than a row is left for the terminal to fold, so that it is copied as one line.
    """
    row = 0
    for piece in _PIECE.finditer(text):
        if piece.start() > row and cell_len(text[row : piece.end()]) > width:
            row = piece.start()
            yield row
        if cell_len(piece[0]) > width and not (for_pasting and piece["pasted"]):
            for part in chop_cells(piece[0], width)[:-1]:
                row += len(part)
                yield row


def wrapped(text: str, width: int, most: int | None = None) -> list[str]:
    """Printable rows, none wider than `width`. If more than `most` are needed, the last ends in an ellipsis."""
    text = printable(" ".join(text.split()))
    starts = [0, *row_starts(text, width, for_pasting=False)][:most]
    *rows, last = (text[start:end].rstrip() for start, end in pairwise([*starts, len(text)]))
    return [*rows, shortened(last, width)] if text else []


def shortened(text: str, width: int) -> str:
    """One line of at most `width` cells, cut between words where that loses little."""
    line = " ".join(text.split())
    if cell_len(line) <= width:
        return line
    fitting = chop_cells(line, width - 1)[0]
    words = line[: next(row_starts(line, width - 1, for_pasting=False), None)]
    return cut_short(fitting, words)
