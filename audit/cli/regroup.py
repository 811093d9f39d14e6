"""`merge` and `split`: the owner's word on what is the same thing."""

from typing import TYPE_CHECKING

import click

from audit.cli.options import json_option
from audit.cli.output import print_json, say
from audit.errors import UsageError
from audit.home.workspace import Workspace
from audit.text.phrases import clip, count, listing

if TYPE_CHECKING:
    from audit.archive import Archive
    from audit.conditions.corrections import Regrouped


@click.command("merge")
@click.argument("condition")
@click.argument("others", nargs=-1, required=True, metavar="OTHER...")
@json_option
@click.pass_obj
def merge(workspace: Workspace, condition: str, others: tuple[str, ...], as_json: bool) -> None:
    """Make several conditions one, now and in later reports.

    The first keeps its id, and the other ids go on working as its aliases.

    \b
    Example:
      forum-audit merge 3fa85c1e 9b07d2aa
    """
    from audit.commands.rule.book import Book
    from audit.conditions import corrections
    from audit.render.document import FORMAT

    with workspace.archive() as archive, Book(workspace, archive).regrouping():
        merged, aliases = corrections.merge(archive, [condition, *others])
        lines = _lines(archive, merged)
    if as_json:
        print_json({"format": FORMAT, "condition": merged._asdict(), "aliases": aliases})
        return
    say(f"Merged {listing(aliases)} into {merged.id}." if aliases else "These are one condition already.")
    say(lines)


@click.command("split")
@click.argument("condition")
@click.argument("words", nargs=-1, metavar="[WORDS_OR_LINK]")
@click.option("--room", metavar="ROOM", help="Move the cards of this room, by title, topic id or link.")
@json_option
@click.pass_obj
def split(workspace: Workspace, condition: str, words: tuple[str, ...], room: str | None, as_json: bool) -> None:
    """Move some cards of a condition into one of their own.

    Words move every card that holds them, and --room every card in that room, later ones too. A message link moves
    the cards that are worded like it.

    \b
    Examples:
      forum-audit split 3fa85c1e "out of memory"
      forum-audit split 3fa85c1e --room "Acme/Backups"
    """
    from audit.commands.rule.book import Book
    from audit.conditions import corrections
    from audit.home.scope import find_room
    from audit.render.document import FORMAT

    if bool(words) == (room is not None):
        raise UsageError("Say which cards to move in one way: by words, by a link, or by --room.")
    with workspace.archive() as archive, Book(workspace, archive).regrouping():
        if room is None:
            stayed, left = corrections.split(archive, condition, " ".join(words))
        else:
            key = find_room(archive.chats.all().values(), archive.chats.topics(), room)
            stayed, left = corrections.split_room(archive, condition, key)
        lines = _lines(archive, stayed, left)
    if as_json:
        print_json({"format": FORMAT, "condition": stayed._asdict(), "split_off": left._asdict()})
        return
    say(f"Split {left.id} off {stayed.id}. To undo it: {workspace.command('merge', stayed.id, left.id)}")
    say(lines)


def _lines(archive: "Archive", *conditions: "Regrouped") -> str:
    """From the cards themselves: the quote for JSON is verbatim, and may be cut off before an error's message."""
    from audit.cards.telling import readable
    from audit.conditions.lookup import cards_of

    lines = []
    for it in conditions:
        quote = "".join(readable(card.quote, card.body) for card in cards_of(archive, it.id)[-1:])
        lines.append(f"  {it.id}  {count(it.cards, 'card')}  “{clip(quote, 100)}”")
    return "\n".join(lines)
