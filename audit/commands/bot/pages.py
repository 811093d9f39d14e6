"""A command's page as one message. A phone has no room for columns, so a table's row becomes a line."""

from collections.abc import Collection, Iterator

from audit.commands.bot.draft import GAP, Styled
from audit.render.page import Block, Entry, Facts, Page, Section, Table, cell_text


def page_lines(page: Page, without: Collection[str]) -> list[Styled]:
    """`without` names facts that buttons stand in for."""
    first, *rest = [it for it in (page.title, *page.answer) if it] or [""]
    lines = [Styled(first, "b"), *map(Styled, rest)]
    for section in page.sections:
        if body := list(_section(section, without)):
            lines += [GAP, *([Styled(section.title, "b")] if section.title else []), *body]
    return lines


def _section(section: Section, without: Collection[str]) -> Iterator[Styled]:
    entries = [it for it in section.blocks if isinstance(it, Entry)]
    left_out = entries[len(entries) if section.most is None else section.most :]
    for block in section.blocks:
        if not any(block is it for it in left_out):
            yield from _block(block, section.most, without)
    if left_out:
        yield Styled(f"… and {len(left_out):,} more")


def _block(block: Block, most: int | None, without: Collection[str]) -> Iterator[Styled]:
    match block:
        case str():
            yield Styled(block)
        case Facts():
            for label, fact in block.lines.items():
                if fact and label not in without:
                    yield Styled(f"{label}: {fact}")
        case Entry():
            yield Styled(f"• {block.title}{f' ({block.tag})' * bool(block.tag)}", link=block.link)
            quote = block.further_quote and f"“{block.further_quote}”"
            yield from (Styled(it) for it in (quote, block.facts, *block.lines, block.step) if it)
        case Table():
            for first, *cells in block.rows[:most]:
                named = (f"{name} {cell_text(it)}".strip() for name, it in zip(block.columns[1:], cells, strict=True))
                yield Styled(f"• {cell_text(first)}: {', '.join(named)}")
            if most is not None and len(block.rows) > most:
                yield Styled(f"… and {len(block.rows) - most:,} more")
