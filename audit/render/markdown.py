"""A page as Markdown."""

import re
from collections.abc import Iterator

from audit.render.escape import markdown
from audit.render.page import Block, Entry, Facts, Page, Table, cell_text

_COMMAND = re.compile(r"(`forum-audit[\w .=:/-]*`)", re.ASCII)


def render_markdown(page: Page) -> str:
    parts = [f"# {markdown(page.title)}", _prose(" ".join(page.answer))]
    for section in page.sections:
        if section.blocks:
            parts += [f"## {markdown(section.title)}"] if section.title else []
            parts += (part for block in section.blocks for part in _block(block))
    return "\n\n".join(filter(None, parts)) + "\n"


def _block(block: Block) -> Iterator[str]:
    if isinstance(block, str):
        yield _prose(block)
    elif isinstance(block, Table):
        yield _table(block)
    elif isinstance(block, Facts):
        yield "\n".join(f"- **{markdown(label)}:** {_prose(line)}" for label, line in block.lines.items() if line)
    else:
        yield from _entry(block)


def _entry(entry: Entry) -> Iterator[str]:
    yield f"{'####' if entry.nested else '###'} {markdown(entry.title)}"
    yield " · ".join(filter(None, (entry.tag and f"**{markdown(entry.tag)}**", markdown(entry.facts))))
    yield entry.further_quote and f"> {markdown(entry.quote)}"
    yield " ".join(map(_prose, entry.lines))
    link = entry.link and f"<{entry.link}>"
    yield " ".join(filter(None, (entry.step and f"**Next:** {_prose(entry.step)}", link)))


def _table(table: Table) -> str:
    rule = ["--:" if table.is_numeric(place) else "---" for place in range(len(table.columns))]
    cells = ([markdown(cell_text(value)) for value in row] for row in table.rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in ([*map(markdown, table.columns)], rule, *cells))


def _prose(text: str) -> str:
    """Escape everything but our own commands, which are too plain to hold markup."""
    pieces = _COMMAND.split(text)
    pieces[::2] = (" " * piece.startswith(" ") + markdown(piece) + " " * piece.endswith(" ") for piece in pieces[::2])
    return "".join(pieces).strip()
