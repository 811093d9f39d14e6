"""A page on the terminal. Everything goes through rich's `Text`, which reads no markup."""

from collections.abc import Iterator, Sequence

from rich import box
from rich import table as rich_table
from rich.cells import cell_len
from rich.console import Console, Group, JustifyMethod, RenderableType
from rich.padding import Padding
from rich.text import Text

from audit.render.escape import printable
from audit.render.page import Emphasis, Entry, Facts, Page, Section, Table, cell_text
from audit.text.phrases import clip

_WIDEST = 120
_QUOTE_LENGTH = 200
_GUTTER, _SHORT_WORD = 2, 14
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
            if section.blocks and section.most != 0 and (parts := list(_section(section, console.width))):
                console.print(Group("", *parts))
    # rich pads its cells, and trailing spaces get in the way of copying and diffing.
    console.file.writelines(f"{line.rstrip(' ')}\n" for line in drawn.get().splitlines())


def _section(section: Section, width: int) -> Iterator[RenderableType]:
    entries = [block for block in section.blocks if isinstance(block, Entry)]
    if section.title:
        yield _text(section.title, "bold underline")
    shown = 0
    for block in section.blocks:
        if isinstance(block, str):
            yield _text(block)
        elif isinstance(block, Table):
            yield from _table(block, section.most, width)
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


def _table(table: Table, most: int | None, width: int) -> Iterator[RenderableType]:
    """Where its columns cannot fit, each row becomes an entry."""
    rows = [[_text(cell_text(value)) for value in row] for row in table.rows[:most]]
    if widths := _widths([list(map(_text, table.columns)), *rows], width - _GUTTER * (len(table.columns) - 1)):
        grid = rich_table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for place, name in enumerate(table.columns):
            side: JustifyMethod = "right" if table.is_numeric(place) else "left"
            grid.add_column(_text(name), header_style="dim", justify=side, overflow="fold", width=widths[place])
        for row in rows:
            grid.add_row(*row)
        yield grid
    else:
        for first, *others in rows:
            facts = (f"{name}: {cell}" for name, cell in zip(table.columns[1:], others, strict=True) if cell)
            yield from _entry(Entry(first.plain, lines=[" · ".join(facts)]))
    if len(table.rows) > len(rows):
        yield _more(len(table.rows) - len(rows))


def _widths(rows: Sequence[Sequence[Text]], room: int) -> list[int] | None:
    """The widest columns give way first, and none so far that it breaks a figure or a short word."""
    columns = list(zip(*rows, strict=True))
    widths = [max(cell.cell_len for cell in cells) for cells in columns]
    words = ([cell_len(word) for cell in cells for word in cell.plain.split()] for cells in columns)
    least = [min(_SHORT_WORD, max(lengths, default=0)) for lengths in words]
    if sum(least) > room:
        return None
    for _ in range(sum(widths) - room):
        widths[max(range(len(widths)), key=lambda it: (widths[it] > least[it], widths[it]))] -= 1
    return widths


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
