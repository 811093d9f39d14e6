"""`replay`: try a delivery policy on history."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from audit.cli.options import json_option, query_options
from audit.cli.output import exit_if_gaps, print_page, say, stream_json
from audit.cli.report import report_name
from audit.errors import UsageError
from audit.home.policy_file import load_policy, policy_toml
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.model.policy import Policy
from audit.text.files import write_text

if TYPE_CHECKING:
    from audit.commands.replay.run import Replay

_COUNT = click.IntRange(0, 1_000_000)
_DURATION = re.compile(r"(\d{1,5}) ?(|m|min|h|d)")
_MINUTES_IN = {"m": 1, "min": 1, "h": 60, "d": 24 * 60}


def _in_minutes(text: str, bare_unit: str) -> int:
    found = _DURATION.fullmatch(text.strip().lower())
    if not found:
        raise click.BadParameter(f"{text!r} is not a length of time. Write it like 30min, 6h or 1d.")
    return int(found[1]) * _MINUTES_IN[found[2] or bare_unit]


def _minutes(_: click.Context, __: click.Parameter, text: str | None) -> int | None:
    return None if text is None else _in_minutes(text, "min")


def _hours(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, ...] | None:
    if text is None:
        return None
    minutes = [_in_minutes(rung, "h") for rung in text.split(",")]
    if any(rung % 60 for rung in minutes):
        raise click.BadParameter("Reminders are whole hours, like 1,6,24.")
    return tuple(rung // 60 for rung in minutes)


@click.command("replay")
@click.option("--policy", "path", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A TOML policy.")
@click.option("--never-silence", multiple=True, metavar="ID_OR_WORDS", help="Bypasses every rule. Repeatable.")
@click.option("--min-grade", type=click.Choice(["act", "watch"]), help="The grade that a card needs to speak.")
@click.option("--debounce", "debounce_minutes", metavar="MINUTES", callback=_minutes, help="A fault must last so long.")
@click.option("--recovery", "recovery_minutes", metavar="MINUTES", callback=_minutes, help="A recovery must, too.")
@click.option("--reminders", "reminder_hours", metavar="HOURS", callback=_hours, help="Repeat a fault only at 1,6,24.")
@click.option("--rollup-after", type=_COUNT, metavar="CARDS", help="Beyond so many, one card a day per condition.")
@click.option("--min-gap", "min_gap_minutes", metavar="MINUTES", callback=_minutes, help="Between a source's cards.")
@click.option("--daily-limit", type=_COUNT, metavar="CARDS", help="The most from one source in a day.")
@click.option("--quiet-hours", metavar="22:00-08:00", help="Hold cards until these hours end.")
@click.option("--recommend", is_flag=True, help="Recommend a policy around your --quiet-hours and --never-silence.")
@click.option("--adopt", is_flag=True, help="Save the policy in audit.toml, for `gate` to enforce.")
@click.option("--cards", "list_cards", is_flag=True, help="Also list every card with its decision.")
@query_options()
@json_option
@click.pass_obj
def replay(
    workspace: Workspace,
    /,
    query: Query,
    path: Path | None,
    recommend: bool,
    adopt: bool,
    list_cards: bool,
    as_json: bool,
    **rules: Any,
) -> None:
    """Try a delivery policy on history, or get one recommended.

    Shows the interruptions that it removes, and every real alarm that it loses or delays. With no rule given, it
    recommends the quietest policy that loses none, and writes fix briefs for the five changes that matter most.
    An option overrides the same rule in --policy.

    \b
    Examples:
      forum-audit replay
      forum-audit replay --adopt
      forum-audit replay --min-grade watch --reminders 1,6,24 --quiet-hours 22:00-08:00
      forum-audit replay --policy policy.toml --cards
    """
    from audit.commands.gate.adopt import adopt_policy
    from audit.commands.replay.run import run_replay
    from audit.commands.replay.view import decision_lines, replay_json, replay_page
    from audit.judge.choice import judges_named

    given = {name: value for name, value in rules.items() if value not in (None, ())}
    policy = _policy(path, given)
    if adopt:  # what the gate never silences today stays so
        policy = policy.never_silencing(list(workspace.config.policy.never_silence))
    if adopt and judges_named(workspace, query.judge).llm != judges_named(workspace, None).llm:
        raise UsageError(
            "The gate reads with the judge in audit.toml. Drop --judge, or save it with `forum-audit judge`."
        )
    if recommend and (others := policy.rules.keys() - {"quiet_hours", "never_silence"}):
        raise UsageError(f"--recommend chooses {', '.join(sorted(others))} itself. Drop one or the other.")
    result = run_replay(workspace, query, policy, recommended=recommend or not (path or given), adopting=adopt)
    written = _write_recommendation(result, workspace, query) if result.recommended else []
    if adopt:
        written += adopt_policy(workspace, result.trial.policy, result.audit.conditions)

    if as_json:
        stream_json(replay_json(result))
    else:
        print_page(replay_page(result))
        if list_cards:
            say("\n".join(["", *decision_lines(result)]))
        if toml := policy_toml(result.trial.policy):
            hint = "" if adopt else ". Add --adopt to have `forum-audit gate` enforce it"
            say(f"\n# The policy{hint}\n{toml}")
    for line in written:
        workspace.progress.note(line) if as_json else say(line)
    exit_if_gaps(result.audit.coverage.gaps)


def _policy(path: Path | None, given: dict[str, Any]) -> Policy:
    saved = load_policy(path) if path else Policy()
    try:
        # The do-not-silence list only ever grows: an option must not unpin what the file pins.
        return replace(saved, **given).never_silencing(list(saved.never_silence))
    except ValueError as error:
        raise UsageError(str(error)) from None


def _write_recommendation(result: "Replay", workspace: Workspace, query: Query) -> list[str]:
    from audit.commands.replay.brief_view import render_briefs

    name = report_name("replay", workspace, query)
    files = {
        "Policy": (f"{name}-policy.toml", policy_toml(result.trial.policy)),
        "Fix briefs": (f"{name}-briefs.md", workspace.addressed(render_briefs(result.leading, result.audit.window))),
    }
    return [f"{what}: {write_text(workspace.report_path(file), text)}" for what, (file, text) in files.items() if text]
