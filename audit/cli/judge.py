"""`judge`: choosing who reads the cards."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from audit.cli.options import json_option
from audit.cli.output import print_json, say
from audit.errors import AuditError, UsageError
from audit.home.workspace import Workspace
from audit.model.cards import EMBEDDED

if TYPE_CHECKING:
    from audit.commands.judge.offers import Offers

_OTHERS = "For another LLM, set its key, or `url` or `command` under [llm] in audit.toml."


@click.command("judge")
@click.argument("name", required=False, metavar="[JUDGE]")
@click.option("--anyway", is_flag=True, help="Save an LLM that fails the exam; it may only raise grades.")
@json_option
@click.pass_obj
def judge(workspace: Workspace, name: str | None, anyway: bool, as_json: bool) -> None:
    """Choose who reads the cards: a local model, or an LLM that you have.

    It lists the judges on this machine, with what each costs and sends. The one that you pick, or name as JUDGE, sits
    an exam of made-up cards and is saved in audit.toml.

    \b
    Examples:
      forum-audit judge
      forum-audit judge command:claude
      forum-audit judge ollama:qwen3
    """
    from audit.commands.judge.offers import find_offers

    if name and name.strip():
        _examine(workspace, name, anyway=anyway, as_json=as_json)
    elif anyway:
        raise UsageError("--anyway goes with a JUDGE.")
    elif as_json:
        found, notes = find_offers(workspace)
        print_json(
            {"format": 1, "judge": workspace.config.judge, "offers": [it._asdict() for it in found], "notes": notes}
        )
    elif _at_a_terminal():
        _choose(workspace)
    else:
        _show(workspace, find_offers(workspace))
        say(f"To examine one and save it: {workspace.command('judge', 'JUDGE')}")


def offer_a_judge(workspace: Workspace) -> None:
    """The end of `login`, which has succeeded whatever happens here."""
    if workspace.config.judge != EMBEDDED:
        return
    offer = "A small local model grades your cards. An LLM that you have, or the deep reader, makes fewer mistakes"
    try:
        if not _at_a_terminal():
            say(f"{offer}: `forum-audit judge` sets one up.")
        elif click.confirm(f"{offer}. See the choices?", default=True):
            _choose(workspace)
    except (AuditError, click.Abort) as error:
        say(f"{error}\n`forum-audit judge` offers the choice again.")


def _at_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _show(workspace: Workspace, offers: "Offers") -> None:
    say(f"The judge is {workspace.config.judge}. This machine has:\n")
    for number, offer in enumerate(offers.found, 1):
        say(f"{number:3}  {offer.name}")
        for label, words in (("", offer.what), ("Costs: ", offer.costs), ("Sends: ", offer.sends)):
            indent = f"     {label}"
            say(click.wrap_text(words, initial_indent=indent, subsequent_indent=" " * len(indent)))
    say()
    for note in (*offers.notes, _OTHERS):
        say(note)


def _choose(workspace: Workspace) -> None:
    from audit.commands.judge.offers import ANY_MODEL, find_offers

    offers = find_offers(workspace)
    _show(workspace, offers)
    question = f"Which one? Type its number or name, or press Enter to keep {workspace.config.judge}"
    names = {str(number): offer.name for number, offer in enumerate(offers.found, 1)}
    while typed := click.prompt(question, default="", show_default=False).strip():
        name = names.get(typed.rstrip("."), typed)
        if name.isdigit():
            say(f"There is no number {name} in the list.")
            continue
        if name.endswith(f":{ANY_MODEL}"):
            name = name.removesuffix(ANY_MODEL) + click.prompt("The model's name").strip()
        try:
            _examine(workspace, name)
            break
        except AuditError as error:
            say(str(error))


def _examine(workspace: Workspace, name: str, *, anyway: bool = False, as_json: bool = False) -> None:
    from audit.commands.judge.examine import appoint, examine

    examined, former = examine(workspace, name), workspace.config.judge
    if not as_json:
        say(examined.result)
    asks = _at_a_terminal() and not as_json
    if saved := examined.is_fit or anyway or (asks and click.confirm("Use it all the same?")):
        appoint(workspace, examined.judge)
    if as_json:
        exam = asdict(examined.score) | {"passed": examined.score.passed}
        print_json({"format": 1, "judge": examined.judge, "exam": exam, "saved": saved})
    if not saved:
        raise AuditError(f"The judge is still {former}. Choose a stronger model{'' if asks else ', or add --anyway'}.")
    if not as_json:
        say(f"Saved in {workspace.config_path}. From the next report on, the judge is {examined.judge}.")
