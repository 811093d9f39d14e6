"""`rule`: the owner's own word."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from audit.cli.options import json_option
from audit.cli.output import print_json, print_page, say
from audit.errors import UsageError
from audit.home.workspace import Workspace
from audit.model.cards import GRADES, Grade
from audit.model.conditions import Mark, Ruling
from audit.text.jsonl import read_input, whole
from audit.text.links import parse_link
from audit.text.phrases import count

if TYPE_CHECKING:
    from audit.commands.rule.book import Book

_MARKS: tuple[Mark, ...] = ("accept", "wanted", "fixed", "expect-silence")
_SOURCE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)


@click.command("rule")
@click.argument("condition", required=False, metavar="[CONDITION]...")
@click.argument("rest", nargs=-1, metavar="[GRADE]")
@click.option("--card", "one_card", is_flag=True, help="Grade only the linked card, not those like it.")
@click.option("--all", "every_card", is_flag=True, help="You have read every card of it, so hold none back.")
@click.option("--note", default="", metavar="TEXT", help="Why; the report shows it.")
@click.option("--accept", is_flag=True, help="A risk that you accept.")
@click.option("--wanted", is_flag=True, help="A report that someone asked for: volume, but never noise.")
@click.option("--fixed", is_flag=True, help="Close the episode until it fires again.")
@click.option("--expect-silence", is_flag=True, help="Its source was quietened on purpose.")
@click.option("--list", "list_", is_flag=True, help="Show the rulings and how each stands.")
@click.option("--undo", metavar="ID_OR_CONDITION", help="Remove a ruling (r3), or all on a condition.")
@click.option("--export", type=click.Path(dir_okay=False, path_type=Path), help="Write rulings, merges and splits.")
@click.option("--from", "source", type=_SOURCE, help="Take an export or a filled-in docket; - is standard input.")
@click.option("--from-account", metavar="NAME", help="Take another account's rulings on the chats that both audit.")
@click.option("--by", metavar="NAME", help="Who filled in the docket.")
@json_option
@click.pass_obj
def rule(
    workspace: Workspace,
    /,
    condition: str | None,
    rest: tuple[str, ...],
    one_card: bool,
    every_card: bool,
    note: str,
    list_: bool,
    undo: str | None,
    export: Path | None,
    source: Path | None,
    from_account: str | None,
    by: str | None,
    as_json: bool,
    **flags: bool,
) -> None:
    """Give your own word on a condition; it outranks every judge.

    CONDITION is an id from the report, or the link to one of its cards. GRADE is act, watch, fyi or resolved. A ruling
    covers the cards that you were shown and those like them, never a worse one or a new fault.

    \b
    Examples:
      forum-audit rule 3fa9c1d2 fyi --note "scratch disk"
      forum-audit rule 3fa9c1d2 9b07d2aa watch
      forum-audit rule https://t.me/c/1234567890/2/101 --fixed
      forum-audit rule --from docket.jsonl --by my-agent
    """
    from audit.commands.rule.book import Book
    from audit.commands.rule.shared import shared_rulings

    marks = [mark for mark in _MARKS if flags[mark.replace("-", "_")]]
    if [condition is not None, list_, undo is not None, bool(export), bool(source), bool(from_account)].count(
        True
    ) != 1:
        raise UsageError("Give one of these: a CONDITION, --list, --undo, --export, --from or --from-account.")
    names, grade = _names_and_grade([] if condition is None else [condition, *rest])
    given = [*marks, *(name for name, on in {"note": note, "card": one_card, "all": every_card}.items() if on)]
    if condition is None and given:
        raise UsageError(f"--{given[0]} goes with a CONDITION.")
    if one_card and (marks or every_card):
        raise UsageError(f"--card gives one card a GRADE, and --{marks[0] if marks else 'all'} is for a condition.")
    if condition is not None and (len(marks) > 1 or not (grade or marks)):
        raise UsageError(
            f"Give a GRADE (act, watch, fyi or resolved) after the CONDITION, one of --{', --'.join(_MARKS)}, "
            "or one of each."
        )
    if by is not None and not source:
        raise UsageError("--by names who filled in a docket, so it goes with --from.")

    # Read before the archive is locked: `docket`, which needs the lock too, may be at the other end of a pipe.
    text, name = read_input(source) if source else ("", "")
    if from_account:
        text, name = shared_rulings(workspace, from_account), f"the rulings of {from_account} on shared chats"
    with workspace.archive() as archive:
        book = Book(workspace, archive)
        if condition is not None:
            mark, note = marks[0] if marks else None, " ".join(whole(note).split())
            _confirm(book, book.rule(names, grade, mark, note, one_card=one_card, every_card=every_card), as_json)
        elif undo is not None:
            _undo(book, undo, as_json)
        elif export:
            _export(book, export, as_json)
        elif source or from_account:
            _take(book, text, name, by, as_json)
        else:
            _list(book, as_json)


def _names_and_grade(words: Sequence[str]) -> tuple[Sequence[str], Grade | None]:
    """The last of several words is the grade, unless it could name a condition too."""
    if len(words) < 2 or re.fullmatch(r"\s*[0-9a-fA-F]{4,8}\s*", words[-1]) or parse_link(words[-1]):
        return words, None
    if (mark := words[-1].lower()) in _MARKS:
        raise UsageError(f"{words[-1]!r} is a mark, not a grade. Write --{mark}.")
    return words[:-1], click.Choice(GRADES, case_sensitive=False).convert(words[-1], None, None)


def _confirm(book: "Book", made: Sequence[Ruling], as_json: bool) -> None:
    from audit.commands.rule.view import confirmation, ruling_json

    listed = book.listing(made)
    if as_json:
        rulings = [ruling_json(it, book.workspace.zone()) for it in listed]
        print_json({"format": 1, "ruling": rulings[0], "rulings": rulings})
    else:
        say("\n\n".join(confirmation(it, book.workspace) for it in listed))


def _list(book: "Book", as_json: bool) -> None:
    from audit.commands.rule.view import ruling_json, rulings_page

    listed, zone = book.listing(), book.workspace.zone()
    if as_json:
        print_json({"format": 1, "rulings": [ruling_json(it, zone) for it in listed]})
    else:
        print_page(rulings_page(listed, zone))
    book.mention_copy()


def _undo(book: "Book", name: str, as_json: bool) -> None:
    from audit.commands.rule.view import ruling_json, ruling_line

    undone = book.undo(name)
    if as_json:
        print_json({"format": 1, "undone": [ruling_json(it, book.workspace.zone()) for it in undone]})
    else:
        say("\n  ".join([f"Undid {count(len(undone), 'ruling')}:", *map(ruling_line, undone)]))


def _export(book: "Book", path: Path, as_json: bool) -> None:
    exported, regrouped = book.export(path)
    if as_json:
        print_json({"format": 1, "exported": exported, "regrouped": regrouped, "file": str(path)})
    else:
        too = f" and the merges and splits of {count(regrouped, 'condition')}" if regrouped else ""
        say(f"Wrote {count(exported, 'ruling')}{too} to {path}. On another machine: forum-audit rule --from FILE")
    book.mention_copy()


def _take(book: "Book", text: str, name: str, by: str | None, as_json: bool) -> None:
    from audit.commands.rule.intake import take_rulings
    from audit.commands.rule.view import intake_summary, ruling_json

    intake = take_rulings(book, text, name, by)
    added = book.listing(intake.added)
    if as_json:
        rulings = [ruling_json(it, book.workspace.zone()) for it in added]
        counts = {"known": intake.known, "blank": intake.blank, "regrouped": intake.regrouped}
        print_json({"format": 1, "added": rulings, **counts})
    else:
        say(intake_summary(added, intake.known, intake.blank, intake.regrouped))
