"""`rule`: the owner's own word."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from audit.cli.options import json_option
from audit.cli.output import print_json, say
from audit.errors import UsageError
from audit.home.workspace import Workspace
from audit.model.cards import GRADES, Grade
from audit.model.conditions import Mark
from audit.text.jsonl import read_input, whole
from audit.text.phrases import count

if TYPE_CHECKING:
    from audit.commands.rule.book import Book

_MARKS: tuple[Mark, ...] = ("accept", "wanted", "fixed", "expect-silence")
_SOURCE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)


@click.command("rule")
@click.argument("condition", required=False)
@click.argument("grade", required=False, metavar="[GRADE]", type=click.Choice(GRADES, case_sensitive=False))
@click.option("--note", default="", metavar="TEXT", help="Why; the report shows it.")
@click.option("--accept", is_flag=True, help="A risk that you accept.")
@click.option("--wanted", is_flag=True, help="A report that someone asked for: volume, but never noise.")
@click.option("--fixed", is_flag=True, help="Close the episode until it fires again.")
@click.option("--expect-silence", is_flag=True, help="Its source was quietened on purpose.")
@click.option("--list", "list_", is_flag=True, help="Show the rulings and how each stands.")
@click.option("--undo", metavar="ID_OR_CONDITION", help="Remove a ruling (r3), or all on a condition.")
@click.option("--export", type=click.Path(dir_okay=False, path_type=Path), help="Write the rulings to a file.")
@click.option("--from", "source", type=_SOURCE, help="Take an export or a filled-in docket; - is standard input.")
@click.option("--by", metavar="NAME", help="Who filled in the docket.")
@json_option
@click.pass_obj
def rule(
    workspace: Workspace,
    /,
    condition: str | None,
    grade: Grade | None,
    note: str,
    list_: bool,
    undo: str | None,
    export: Path | None,
    source: Path | None,
    by: str | None,
    as_json: bool,
    **flags: bool,
) -> None:
    """Give your own word on a condition; it outranks every judge.

    CONDITION is an id from the report, or the link to one of its cards. GRADE is act, watch, fyi or resolved. A ruling
    lasts until you undo it, and reopens when things get worse.

    \b
    Examples:
      forum-audit rule 3fa9c1d2 fyi --note "scratch disk"
      forum-audit rule https://t.me/c/1234567890/2/101 --fixed
      forum-audit rule --from docket.jsonl --by my-agent
    """
    from audit.commands.rule.book import Book

    marks = [mark for mark in _MARKS if flags[mark.replace("-", "_")]]
    if [condition is not None, list_, undo is not None, bool(export), bool(source)].count(True) != 1:
        raise UsageError("Give one of these: a CONDITION, --list, --undo, --export or --from.")
    if condition is None and (marks or note):
        raise UsageError(f"--{marks[0] if marks else 'note'} goes with a CONDITION.")
    if condition is not None and (len(marks) > 1 or not (grade or marks)):
        raise UsageError(f"Give a GRADE (act, watch, fyi or resolved), one of --{', --'.join(_MARKS)}, or one of each.")
    if by is not None and not source:
        raise UsageError("--by names who filled in a docket, so it goes with --from.")

    # Read before the archive is locked: `docket`, which needs the lock too, may be at the other end of a pipe.
    text, name = read_input(source) if source else ("", "")
    with workspace.archive() as archive:
        book = Book(workspace, archive)
        if condition is not None:
            _make(book, condition, grade, marks[0] if marks else None, " ".join(whole(note).split()), as_json)
        elif undo is not None:
            _undo(book, undo, as_json)
        elif export:
            _export(book, export, as_json)
        elif source:
            _take(book, text, name, by, as_json)
        else:
            _list(book, as_json)


def _make(book: "Book", name: str, grade: Grade | None, mark: Mark | None, note: str, as_json: bool) -> None:
    from audit.commands.rule.view import confirmation, ruling_json

    ruling = book.rule(name, grade, mark, note)
    listed = next(it for it in book.listing() if it.ruling.id == ruling.id)
    if as_json:
        print_json({"format": 1, "ruling": ruling_json(listed, book.workspace.zone())})
    else:
        say(confirmation(listed))


def _list(book: "Book", as_json: bool) -> None:
    from audit.commands.rule.view import ruling_json, rulings_page
    from audit.render.terminal import print_page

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
        print_json(
            {"format": 1, "undone": [ruling_json(it, book.workspace.zone()) | {"state": "undone"} for it in undone]}
        )
    else:
        say("\n  ".join([f"Undid {count(len(undone), 'ruling')}:", *map(ruling_line, undone)]))


def _export(book: "Book", path: Path, as_json: bool) -> None:
    exported = book.export(path)
    if as_json:
        print_json({"format": 1, "exported": exported, "file": str(path)})
    else:
        say(f"Wrote {count(exported, 'ruling')} to {path}. On another machine: forum-audit rule --from FILE")
    book.mention_copy()


def _take(book: "Book", text: str, name: str, by: str | None, as_json: bool) -> None:
    from audit.commands.rule.intake import take_rulings
    from audit.commands.rule.view import intake_summary, ruling_json

    intake = take_rulings(book, text, name, by)
    added = [it for it in book.listing() if it.ruling in intake.added]
    if as_json:
        rulings = [ruling_json(it, book.workspace.zone()) for it in added]
        print_json({"format": 1, "added": rulings, "known": intake.known, "blank": intake.blank})
    else:
        say(intake_summary(added, intake.known, intake.blank))
