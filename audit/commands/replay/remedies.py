"""The changes that a brief can ask for, in words for the agent that makes them.

No instruction here holds any text from a card, so that a card cannot write one.
"""

from dataclasses import replace

from audit.delivery.ladder import ladder_words
from audit.findings.silence_leak import silence_token
from audit.model.cards import Claim, Source
from audit.model.thresholds import Thresholds
from audit.text.phrases import listing

AGENT_RUNTIMES = ("hermes", "openclaw")

_TOKEN_TRAPS = {
    "hermes": "Never add the token to a real report: on the first or last line it makes Hermes drop the whole reply.",
    "openclaw": "Never add HEARTBEAT_OK to a real report: in a heartbeat run it makes OpenClaw drop a short reply.",
}
_PROGRESS_SETTINGS = {
    "hermes": 'In Hermes\'s config.yaml, under `display.platforms.telegram`, set `tool_progress: "off"` and '
    "`long_running_notifications: false`.",
    "openclaw": "Turn off streamed progress for Telegram in OpenClaw's `channels.telegram.streaming` setting.",
}
FRAMES: dict[Claim, str] = {
    "critical": "Open it with CRITICAL, then say what is broken, since when, and what the owner must do.",
    "warning": "Open it with WARNING, or give it the severity `warning`. Keep sirens for what cannot wait.",
    "routine": "Send it with no banner, siren or severity: it asks nothing of the owner.",
}

CHATTER = (
    "Nobody is present when this job runs. Do not narrate tools or ask questions: report the outcome, or say in one "
    "plain line what could not be done."
)
REPAIR = (
    "Start from the job's own logs and latest runs. Find the cause, repair it, and run the job once to show that it "
    "works. Do not quieten or reword the alarm in place of a repair. If the repair needs a decision, money or access "
    "that you do not have, stop and ask the owner. If nothing is wrong, the audit misread it: say so, and stop."
)
STUCK = (
    "Stop the job, find what it keeps retrying, and check what the repeats did. Then have it give up after a few tries "
    "and say so once. These cards are the only sign of the loop: do not silence, batch or delay them."
)
BOT_LOOP = "Set the agent to ignore messages from other bots, or to answer only when a person mentions it."
HALT = (
    "This is the runtime's own text, sent when its guardrail stops a run, so no prompt can remove or reword it, and a "
    "banner would not help. Fix the tool call that keeps failing. Then give the job a budget: a few tries, after which "
    "it says what was left undone. If the work does need more tries, raise `tool_loop_guardrails.hard_stop_after` in "
    "Hermes's config.yaml. Leave the guardrail on."
)
FIXED_FAILURE = (
    "This is the runtime's own text, sent whenever a run fails, so no prompt can remove or reword it. "
    "Fix the cause of the failure."
)
DEFER = (
    "It can wait for working hours. Keep reporting it, but without sound or in one daily summary, and once for each "
    "occurrence instead of on every run. Alert at once if it gets worse."
)


def silence_contract(source: Source, runtime: str | None) -> str:
    anything_else = "Report any other outcome as before, and report whenever you are in doubt."
    if runtime not in (*AGENT_RUNTIMES, None):
        return f"Set the tool to send no notification for these outcomes. {anything_else}"
    token = silence_token(replace(source, format=runtime))
    trap = _TOKEN_TRAPS.get(runtime or "", "If it is a script, have it send nothing instead.")
    return (
        f"When a run ends in one of these outcomes, reply with {token} and no other word. An invented token, or a "
        f"sentence about staying silent, is delivered. {trap} {anything_else}"
    )


def ladder(limits: Thresholds, *, by_prompt: bool) -> str:
    where = (
        "Store the time of the first alert between runs."
        if by_prompt
        else "Do this in the tool's repeat settings or where its messages are delivered."
    )
    return (
        f"Alert at once on the first failure. While it lasts, remind {ladder_words(limits)}, and at once if it gets "
        f"clearly worse. Each reminder says what is broken and for how long. Say when it is over. {where}"
    )


def debounce(failure_minutes: int, recovery_minutes: int) -> str:
    waits = {"a failure": failure_minutes, "a recovery": recovery_minutes}
    rules = [f"{what} only once it has lasted {minutes} min" for what, minutes in waits.items() if minutes]
    return f"Announce {listing(rules)}."


def progress_setting(runtime: str) -> str:
    return f"The runtime draws these, so a prompt cannot stop them. {_PROGRESS_SETTINGS[runtime]}"
