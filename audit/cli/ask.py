"""`ask`: what needs me, and was this urgency right?"""

from typing import TYPE_CHECKING

import click

from audit.cli.options import json_option, query_options
from audit.cli.output import exit_if_gaps, print_json, print_page, say
from audit.errors import UsageError
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.render.page import gap_lines
from audit.text.files import decode, standard_input

if TYPE_CHECKING:
    from audit.commands.ask.answer import Answer


@click.command("ask")
@click.argument("words", nargs=-1, metavar="[LINK_OR_WORDS]...")
@click.option("--last", is_flag=True, help="Ask about the newest card that was framed critical.")
@click.option("--text", metavar="CARD", help="Grade a pasted card, with no account; - reads standard input.")
@click.option("--fix", is_flag=True, help="Print a task to hand to the agent that sends it.")
@query_options()
@json_option
@click.pass_obj
def ask(
    workspace: Workspace, query: Query, words: tuple[str, ...], last: bool, text: str | None, fix: bool, as_json: bool
) -> None:
    """What needs me now? Was this card's urgency right?

    Alone, it lists what is open and what came overnight, worst first. With a t.me link, a condition id or words from a
    card, it rules on that card, and names anything worse that is open.

    \b
    Examples:
      forum-audit ask
      forum-audit ask --since 3d
      forum-audit ask https://t.me/c/1234567890/12/3456
      forum-audit ask 3f9a1c2e --fix
      forum-audit ask --text "CRITICAL: nightly backup finished"
    """
    from audit.commands.ask import answer as asking
    from audit.commands.ask import view as shown

    question = " ".join(words).strip()
    if not (words or last or fix) and text is None:
        return _ask_alone(workspace, query, as_json)
    if bool(question) + last + (text is not None) != 1:
        raise UsageError("Name one card: give its link, its condition id or words from it, or --last, or --text.")
    if text is not None and fix:
        raise UsageError("--fix needs the card's history, and a pasted card has none. Give its link or id instead.")
    if text is not None:
        return _ask_pasted(workspace, text, query.judge, as_json)
    found = asking.ask(workspace, query, question or None, in_haste=not fix)
    if isinstance(found, asking.Matches):
        return print_json(shown.matches_json(found)) if as_json else print_page(shown.matches_page(found))
    if fix:
        return _print_brief(workspace, query, found, as_json)
    print_json(shown.answer_json(found)) if as_json else print_page(shown.answer_page(found))
    return exit_if_gaps(found.gaps)


def _ask_alone(workspace: Workspace, query: Query, as_json: bool) -> None:
    from audit.commands.ask.overview import overview
    from audit.commands.ask.overview_view import overview_json, overview_page
    from audit.render.entries import WHAT_NEXT

    found = overview(workspace, query)
    print_json(overview_json(found)) if as_json else print_page(overview_page(found))
    if not as_json and (found.audit.needs or found.audit.doubts):
        say(f"\n{WHAT_NEXT}")
    exit_if_gaps(found.gaps)


def _print_brief(workspace: Workspace, query: Query, answer: "Answer", as_json: bool) -> None:
    from audit.commands.ask.view import answer_json
    from audit.commands.replay.brief_view import brief_json, render_brief
    from audit.commands.replay.briefs import brief_on
    from audit.render.document import frame_json

    brief, audit = brief_on(workspace, query, answer)
    if as_json:
        print_json(frame_json(audit) | answer_json(answer) | {"brief": brief_json(brief, audit.window)})
    else:
        say(render_brief(brief, audit.window).rstrip())
        # Standard output is the task alone, so that it can be piped to an agent.
        for line in gap_lines(audit.coverage.gaps):
            workspace.progress.note(line)
        for worse in answer.worse:
            if worse.id != answer.condition.id:
                workspace.progress.note(f"Worse, and open now: {worse.title} (id {worse.id})")
    exit_if_gaps(audit.coverage.gaps)


def _ask_pasted(workspace: Workspace, text: str, judge: str | None, as_json: bool) -> None:
    from audit.commands.ask.view import pasted_json, pasted_page
    from audit.commands.grade import grade_loose
    from audit.judge.choice import judges_named
    from audit.text.secrets import mask_secrets

    if text == "-":
        text = decode(standard_input(), "Standard input")
    if not text.strip():
        raise UsageError("--text is empty. Paste the card in quotes, or pipe it in with `--text -`.")
    found, gaps = grade_loose(workspace, [text], judges_named(workspace, judge))
    for gap in gaps:
        workspace.progress.note(gap.reason)
    if as_json:
        print_json(pasted_json(mask_secrets(text), found.get(text)))
    elif found:
        print_page(pasted_page(found[text], mask_secrets(text)))
    exit_if_gaps(gaps)
