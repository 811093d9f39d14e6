"""The command line: thin click commands that import heavy libraries only once they run."""

import gc
import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Any

import click

from audit.cli.one_value import OneValue
from audit.cli.output import StatusLine, shown
from audit.errors import AuditError, UsageError, nearest
from audit.home.workspace import Workspace, find_home
from audit.render.escape import printable

# Section of the help, then command name and the module of this package that defines it.
_SECTIONS = {
    "Start": {
        "demo": "demo",
        "login": "account",
        "logout": "account",
        "judge": "judge",
        "doctor": "doctor",
        "rooms": "rooms",
    },
    "Collect": {"pull": "pull", "import": "import_", "forget": "forget"},
    "Audit": {"report": "report", "ask": "ask", "review": "review", "volume": "volume", "grade": "grade"},
    "Correct": {"triage": "triage", "rule": "rule", "docket": "docket", "merge": "regroup", "split": "regroup"},
    "Fix": {
        "replay": "replay",
        "triggers": "triggers",
        "verify": "verify",
        "watch": "watch",
        "gate": "gate",
        "bot": "bot",
    },
}
_MODULES = {name: module for section in _SECTIONS.values() for name, module in section.items()}


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        """Some schedulers leave a stream closed. Opened in this order, each gets its own descriptor back."""
        sys.stdin = sys.stdin or Path(os.devnull).open(encoding="utf-8")  # noqa: SIM115
        sys.stderr = sys.stderr or Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
        return super().main(*args, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in _MODULES:
            ctx.fail(f"No such command {cmd_name!r}.{nearest(cmd_name, _MODULES)}")
        module = import_module(f"audit.cli.{_MODULES[cmd_name]}")
        return next(it for it in vars(module).values() if isinstance(it, click.Command) and it.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{name:8}", self.get_command(ctx, name).get_short_help_str(70)) for name in names]
                )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["words"] = tuple(args)
        with _losing_no_card(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _losing_no_card(ctx):
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except UsageError as error:
            raise click.UsageError(shown(str(error))) from None
        except AuditError as error:
            raise click.ClickException(shown(str(error))) from None
        except OSError as error:
            place = f" ({error.filename})" if error.filename else ""
            raise click.ClickException(
                printable(f"{error.strerror or error}{place}. Check the path, its permissions and the free disk space.")
            ) from None
        finally:
            StatusLine.clear()


@contextmanager
def _losing_no_card(ctx: click.Context) -> Iterator[None]:
    """A call of `gate` can go wrong before the command starts, and its card must go through all the same."""
    try:
        yield
    except (click.exceptions.Exit, BrokenPipeError):
        raise
    except Exception as error:
        if _calls_gate(words := ctx.meta["words"]):
            from audit.cli.gate import spare_card

            if spare_card(ctx, words, error):
                ctx.exit()
        raise


def _calls_gate(words: Sequence[str]) -> bool:
    """In `--home $UNSET gate` too, where the option has swallowed the command."""
    named = (it for before, it in pairwise(("", *words)) if it in _MODULES and before not in ("--home", "--account"))
    return "gate" in words and next(named, "gate") == "gate"


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option(
    "--home",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder that holds sessions/, reports/, .env and audit.toml.",
)
@click.option(
    "--account",
    cls=OneValue,
    default="owner",
    show_default=True,
    metavar="NAME",
    help="Which login and archive to use.",
)
@click.version_option(package_name="forum-audit")
@click.pass_context
def main(ctx: click.Context, home: Path | None, account: str) -> None:
    """Find out which alerts in your Telegram forums deserved to interrupt you, and whose urgency was wrong.

    \b
    Examples:
      forum-audit demo
      forum-audit login
      forum-audit report
    """
    # An audit builds millions of small records with no cycles; collecting after every 700 only costs time.
    gc.set_threshold(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal that cannot show an emoji still gets the report
    workspace = Workspace(find_home(home), account, StatusLine())
    # A caller that embeds the command line passes its own clock as the context object.
    ctx.obj = replace(workspace, clock=ctx.obj) if ctx.obj else workspace
