"""A page on the terminal. Everything goes through rich's `Text`, which reads no markup."""

from collections.abc import Iterator, Sequence

from rich import box
from rich import table as rich_table
from rich.cells import cell_len
from rich.console import Console, Group, JustifyMethod, RenderableType
from rich.text import Text

from audit.render.escape import printable
from audit.render.page import Emphasis, Entry, Facts, Page, Section, Table, cell_text
from audit.render.wrap import row_starts, shortened

_WIDEST = 120
_QUOTE_WIDTH = 200
_GUTTER, _SHORT_WORD = 2, 14
_STYLES: dict[Emphasis, str] = {
    "alarm": "bold red",
    "noise": "bold yellow",
    "doubt": "bold magenta",
    "plain": "bold cyan",
}


def print_page(page: Page) -> None:
    console = Console(highlight=False)
    width = console.width = min(console.width, _WIDEST)

    def drawn(*parts: RenderableType) -> list[str]:
        with console.capture() as capture:
            console.print(Group(*parts), crop=False)
        return capture.get().splitlines()

    rows = drawn(*_rows(_text(page.title, "dim"), width), *_rows(_text(" ".join(page.answer), "bold"), width))
    for section in page.sections:
        if section.blocks and section.most != 0 and (body := drawn(*_section(section, width))):
            if section.ends_by and len(body) > (room := section.ends_by - len(rows) - 1):
                body = drawn(*_shrunk(section, width, room))
            rows += ["", *body]
    # rich pads its cells, and trailing spaces get in the way of copying and diffing.
    console.file.writelines(f"{row.rstrip(' ')}\n" for row in rows)


def _shrunk(section: Section, width: int, height: int) -> Iterator[Text]:
    """A row for each entry, and a shared error's jobs. Only a section with a `most` drops any, and never its first."""
    entries = [block for block in section.blocks if isinstance(block, Entry)]
    shown = entries[: min(max(height - 1, 1), section.most)] if section.most else entries
    hidden = f" ({len(shown)} of {len(entries):,})" * (len(shown) < len(entries))
    yield Text.assemble(_text(section.title, "bold underline"), _text(hidden, "dim"))
    for entry in shown:
        id = _text(entry.id and f" · id {entry.id}", "dim")
        title = shortened(printable(entry.title), max(width - id.cell_len - 2, _SHORT_WORD))
        yield Text.assemble(_text("• ", _STYLES[entry.tone]), _text(title, "bold"), id)
        yield from _rows(_text(" ".join(entry.lines)), width, Text("  "))


def _section(section: Section, width: int) -> Iterator[RenderableType]:
    entries = [block for block in section.blocks if isinstance(block, Entry)]
    if section.title:
        yield _text(section.title, "bold underline")
    shown = 0
    for block in section.blocks:
        if isinstance(block, str):
            yield from _rows(_text(block), width)
        elif isinstance(block, Table):
            yield from _table(block, section.most, width)
        elif isinstance(block, Facts):
            yield from _facts(block, width)
        else:
            shown += 1
            if section.most is None or shown <= section.most:
                yield from _entry(block, width)
            elif shown == len(entries):
                yield _more(len(entries) - section.most)


def _entry(entry: Entry, width: int) -> Iterator[Text]:
    style = _STYLES[entry.tone]
    heading = Text.assemble(_text(entry.tag and f"{entry.tag} ", style), _text(entry.title, "bold"))
    yield from _rows(heading, width, _text("• ", style))
    details = [
        _text(entry.facts, "dim"),
        _text(entry.further_quote and f"“{shortened(entry.quote, _QUOTE_WIDTH)}”", "italic"),
    ]
    details += [*map(_text, entry.lines), _text(entry.step and f"→ {entry.step}", "green")]
    *details, last = list(filter(None, details)) or [Text()]
    details.append(Text(" ").join(filter(None, (last, _text(entry.link or "", "dim underline")))))
    for detail in details:
        yield from _rows(detail, width, Text("  "))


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
            yield from _entry(Entry(first.plain, lines=[" · ".join(facts)]), width)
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


def _facts(facts: Facts, width: int) -> Iterator[Text]:
    indent = max((len(label) for label, line in facts.lines.items() if line), default=0) + _GUTTER
    for label, line in facts.lines.items():
        yield from _rows(_text(line), width, _text(label.ljust(indent), "dim"))


def _rows(text: Text, width: int, lead: Text | None = None) -> Iterator[Text]:
    """Wrapped, with `lead` before the first row and the others indented to match. An empty text has none."""
    lead = lead or Text()
    for row in text.divide(row_starts(text.plain, max(width - lead.cell_len, _SHORT_WORD))) if text else ():
        row.rstrip()
        yield Text.assemble(lead, row, no_wrap=True, overflow="ignore")
        lead = Text(" " * lead.cell_len)


def _more(hidden: int) -> Text:
    return Text(f"… and {hidden:,} more", "dim")


def _text(text: str, style: str = "") -> Text:
    return Text(printable(" ".join(text.split("\n"))), style)
