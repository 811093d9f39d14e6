"""The one report model: plain text in a few kinds of block, which the terminal and Markdown both render."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from audit.model.audit import Gap

Emphasis = Literal["alarm", "noise", "doubt", "plain"]


@dataclass(frozen=True, slots=True)
class Entry:
    """One condition or finding: what happened, then the evidence, then what to do."""

    title: str
    tag: str = ""
    tone: Emphasis = "plain"
    facts: str = ""
    quote: str = ""
    lines: Sequence[str] = ()
    step: str = ""
    link: str | None = None
    id: str = ""
    """Its condition's, for where there is room for nothing but the title."""
    nested: bool = False
    """In a file, it stands under the last entry that is not nested."""

    @property
    def further_quote(self) -> str:
        """The quote, unless the title has said it."""
        return "" if _words(self.quote) in _words(self.title) else self.quote


@dataclass(frozen=True, slots=True)
class Table:
    """Columns of numbers are right-aligned, and None is shown as unknown."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str | int | None]]

    def is_numeric(self, column: int) -> bool:
        return not any(isinstance(row[column], str) for row in self.rows)


@dataclass(frozen=True, slots=True)
class Facts:
    """Labelled lines. One with nothing to say is left out."""

    lines: Mapping[str, str]


Block = str | Entry | Table | Facts


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    blocks: Sequence[Block]
    most: int | None = None
    """How many entries, or rows of a table, fit on a screen; 0 hides the section. A file holds them all."""
    ends_by: int | None = None
    """The terminal row that it should not pass. To keep to it, entries shrink to a row each."""


@dataclass(frozen=True, slots=True)
class Page:
    title: str
    answer: Sequence[str]
    """The sentences that come first."""
    sections: Sequence[Section] = ()

    def reworded(self, reword: Callable[[str], str]) -> "Page":
        """With its prose changed. An entry's title and quote are a card's words, and stay."""
        sections = [replace(it, blocks=[_reworded(block, reword) for block in it.blocks]) for it in self.sections]
        return Page(self.title, list(map(reword, self.answer)), sections)


def _reworded(block: Block, reword: Callable[[str], str]) -> Block:
    match block:
        case str():
            return reword(block)
        case Entry():
            return replace(block, lines=list(map(reword, block.lines)), step=reword(block.step))
        case Facts():
            return Facts({label: reword(line) for label, line in block.lines.items()})
    return block


def gap_lines(gaps: Iterable[Gap]) -> list[str]:
    return [f"Gap: {gap.reason}" for gap in gaps]


def _words(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def cell_text(value: str | int | None) -> str:
    return "unknown" if value is None else f"{value:,}" if isinstance(value, int) else value
