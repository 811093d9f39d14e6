"""A page on the terminal. Everything goes through rich's `Text`, which reads no markup."""

from collections.abc import Iterator

from rich import box
from rich import table as rich_table
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from audit.render.escape import printable
from audit.render.page import Emphasis, Entry, Facts, Page, Section, Table, cell_text
from audit.text.phrases import clip

_WIDEST = 120
_QUOTE_LENGTH = 200
_STYLES: dict[Emphasis, str] = {
    "alarm": "bold red",
    "noise": "bold yellow",
    "doubt": "bold magenta",
    "plain": "bold cyan",
}


def print_page(page: Page) -> None:
    console = Console(highlight=False)
    console.width = min(console.width, _WIDEST)
    with console.capture() as drawn:
        console.print(Group(*filter(None, (_text(page.title, "dim"), _text(" ".join(page.answer), "bold")))))
        for section in page.sections:
            if section.blocks and (parts := list(_section(section))):
                console.print(Group("", *parts))
    # rich pads its cells, and trailing spaces get in the way of copying and diffing.
    console.file.writelines(f"{line.rstrip(' ')}\n" for line in drawn.get().splitlines())


def _section(section: Section) -> Iterator[RenderableType]:
    entries = [block for block in section.blocks if isinstance(block, Entry)]
    if section.title:
        yield _text(section.title, "bold underline")
    shown = 0
    for block in section.blocks:
        if isinstance(block, str):
            yield _text(block)
        elif isinstance(block, Table):
            yield from _table(block, section.most)
        elif isinstance(block, Facts):
            yield _facts(block)
        else:
            shown += 1
            if section.most is None or shown <= section.most:
                yield from _entry(block)
            elif shown == len(entries):
                yield _more(len(entries) - section.most)


def _entry(entry: Entry) -> Iterator[RenderableType]:
    heading = rich_table.Table.grid(padding=(0, 1))
    heading.add_column()
    heading.add_column(overflow="fold")
    tag = _text(entry.tag and f"{entry.tag} ", _STYLES[entry.tone])
    heading.add_row(_text("•", _STYLES[entry.tone]), Text.assemble(tag, _text(entry.title, "bold")))
    yield heading
    details = [
        _text(entry.facts, "dim"),
        _text(entry.further_quote and f"“{clip(entry.quote, _QUOTE_LENGTH)}”", "italic"),
    ]
    details += [*map(_text, entry.lines), _text(entry.step and f"→ {entry.step}", "green")]
    *details, last = list(filter(None, details)) or [Text()]
    details.append(Text(" ").join(filter(None, (last, _text(entry.link or "", "dim underline")))))
    yield from (Padding(detail, (0, 0, 0, 2), expand=False) for detail in details if detail)


def _table(table: Table, most: int | None) -> Iterator[RenderableType]:
    grid = rich_table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="dim")
    for place, name in enumerate(table.columns):
        grid.add_column(_text(name), justify="right" if table.is_numeric(place) else "left", overflow="fold")
    for row in table.rows[:most]:
        grid.add_row(*(_text(cell_text(value)) for value in row))
    yield grid
    if most is not None and len(table.rows) > most:
        yield _more(len(table.rows) - most)


def _facts(facts: Facts) -> RenderableType:
    grid = rich_table.Table.grid(padding=(0, 2))
    grid.add_column(style="dim")
    grid.add_column(overflow="fold")
    for label, line in facts.lines.items():
        if line:
            grid.add_row(_text(label), _text(line))
    return grid


def _more(hidden: int) -> Text:
    return Text(f"… and {hidden:,} more", "dim")


def _text(text: str, style: str = "") -> Text:
    return Text(printable(" ".join(text.split("\n"))), style)
