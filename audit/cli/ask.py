"""`ask`: was this urgency right?"""

import sys

import click

from audit.cli.options import json_option, query_options
from audit.cli.output import exit_if_gaps, print_json
from audit.errors import UsageError
from audit.files import decode
from audit.query import Query
from audit.workspace import Workspace


@click.command("ask")
@click.argument("words", nargs=-1, metavar="[LINK_OR_WORDS]...")
@click.option("--last", is_flag=True, help="Ask about the newest card that was framed critical.")
@click.option("--text", metavar="CARD", help="Grade a pasted card, with no account; - reads standard input.")
@query_options()
@json_option
@click.pass_obj
def ask(
    workspace: Workspace, query: Query, words: tuple[str, ...], last: bool, text: str | None, as_json: bool
) -> None:
    """Was this card's urgency right?

    Takes a t.me link, a condition id, or words from the card.

    \b
    Examples:
      forum-audit ask https://t.me/c/1234567890/12/3456
      forum-audit ask --last
      forum-audit ask --text "CRITICAL: nightly backup finished"
    """
    from audit import asking
    from audit.report import answer as shown
    from audit.report.terminal import print_page

    question = " ".join(words).strip()
    if bool(question) + last + (text is not None) != 1:
        raise UsageError("Name one card: give its link, its condition id or words from it, or --last, or --text.")
    if text is not None:
        return _ask_pasted(workspace, text, as_json)
    found = asking.ask(workspace, query, question or None)
    if isinstance(found, asking.Matches):
        return print_json(shown.matches_json(found)) if as_json else print_page(shown.matches_page(found))
    print_json(shown.answer_json(found)) if as_json else print_page(shown.answer_page(found))
    return exit_if_gaps(found.gaps)


def _ask_pasted(workspace: Workspace, text: str, as_json: bool) -> None:
    from audit.cards.secrets import mask_secrets
    from audit.grading import grade_texts
    from audit.judge.embedded import EmbeddedJudge
    from audit.report.answer import pasted_json, pasted_page
    from audit.report.terminal import print_page

    if text == "-":
        text = decode(sys.stdin.buffer.read(), "Standard input")
    if not text.strip():
        raise UsageError("--text is empty. Paste the card in quotes, or pipe it in with `--text -`.")
    [graded] = grade_texts([text], EmbeddedJudge(workspace.model_dir, workspace.progress), workspace.config.markers)
    print_json(pasted_json(mask_secrets(text), graded)) if as_json else print_page(pasted_page(graded))
