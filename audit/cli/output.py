"""Results go to standard output; progress goes to standard error."""

import json
import sys
import time
from collections.abc import Mapping, Sized

import click

from audit.home.workspace import Workspace
from audit.progress import Progress
from audit.render.escape import printable
from audit.render.page import Page

DONE_WITH_GAPS = 3


def shown(text: str) -> str:
    """Safe for a terminal, and with commands that can be pasted."""
    return printable(_addressed(text))


def _addressed(text: str) -> str:
    ctx = click.get_current_context(silent=True)
    workspace = ctx and ctx.find_object(Workspace)
    return workspace.addressed(text) if workspace else text


def say(text: str = "") -> None:
    say_as_written(_addressed(text))


def say_as_written(text: str) -> None:
    """For text that holds a card's words, whose commands are not ours to address."""
    StatusLine.clear()
    click.echo(printable(text))


def print_json(document: object) -> None:
    """ASCII only, so that no card can send a control code to the terminal."""
    StatusLine.clear()
    click.echo(json.dumps(document, indent=2))


def stream_json(document: Mapping[str, object]) -> None:
    """For a document whose long lists are iterators."""
    from audit.render.document import write_json

    StatusLine.clear()
    write_json(document, sys.stdout.write)


def print_page(page: Page) -> None:
    from audit.render import terminal

    StatusLine.clear()
    terminal.print_page(page.reworded(_addressed))


def exit_if_gaps(gaps: Sized) -> None:
    if len(gaps):
        raise click.exceptions.Exit(DONE_WITH_GAPS)


class StatusLine(Progress):
    """A line that rewrites itself on a terminal. In a log it appears only now and then."""

    _ERASE = "\r\x1b[K"

    def __init__(self) -> None:
        self._shown_at = time.monotonic()

    def note(self, text: str) -> None:
        self.clear()
        click.echo(shown(text), err=True)

    def step(self, label: str, done: int, total: int | None = None) -> None:
        live = sys.stderr.isatty()
        if time.monotonic() - self._shown_at < (0.1 if live else 5):
            return
        self._shown_at = time.monotonic()
        line = f"{printable(label)[:40]}: {done:,}"
        if total:
            filled = 16 * min(done, total) // total
            line += f" of {total:,} {'━' * filled}{'·' * (16 - filled)}"
        click.echo(self._ERASE + line if live else line, err=True, nl=not live)

    @classmethod
    def clear(cls) -> None:
        if sys.stderr.isatty():
            click.echo(cls._ERASE, err=True, nl=False)
