"""Hermes Agent: cron output in its wrapper, fixed failure texts, and status bubbles."""

import re

from audit.cards.markers import CRITICAL_SIGNS, OTHER_SIGNS, WARNING_SIGNS
from audit.model.cards import Notice

_WRAPPER = re.compile(r"Cronjob Response: (?P<job>[^\n]*)\n(?:\(job_id: (?P<id>[^)\n]*)\)\n)?-{3,}")
_FOOTER = re.compile(r"\n(?:To stop or manage this job|Note: The agent cannot see this message)[^\n]*$")
_FAILURE = re.compile(r"\W{0,4}Cron (?:watchdog )?'(?P<job>[^\n]{1,200}?)' (?:(?:script )?failed|did not run)")
_CAUSE = re.compile(
    r""":\ ( provider\ (?:rate\ limit|weekly\ usage\ limit|quota\ limit|timeout|authentication\ error)
          | its\ script\ timed\ out | the\ job\ stalled
          # Later versions give a provider's fault one fixed clause, in the owner's language, and end on the run log.
          | [^\n.]{1,200}(?=\.\ .*\ Run\ log:\ `?hermes\ cron\ runs) )""",
    re.VERBOSE,
)
_ADVICE = re.compile(
    r" (?:See the full run with `?hermes|No model was invoked\. Check the source|Nothing was charged).*"
)
"""The same long advice follows every error, and would make different ones look alike."""
HALT = re.compile(r"I stopped retrying (?:because I kept running |\S+ because it hit )")
"""The runtime's own words for a guardrail halt. It arrives as the run's reply, with no failure banner."""
_GAVE_UP = re.compile(r"API call failed after \d+ retries")

# What fits these is never graded, so each holds enough of the runtime's words that an alarm cannot open the same way.
_TOOL_LINE = rf"""
    (?: (?![{CRITICAL_SIGNS}{WARNING_SIGNS}{OTHER_SIGNS}])[\u2190-\u2bff\U0001f300-\U0001faff]\ufe0f?\ +
        (?: [a-z][a-z0-9_]*(?::\ "[^\n]*"|\.\.\.|…|\(\[[^\n]*) | terminal\n(?s:.*) )
      | [💻🐍🔍🔎📄📖📚✍🔧🌐🔀🎨🎬🔊⚙]\ufe0f?\ +
        (?:Reading|Writing|Editing|Running|Browsing|Searching|Listing|Fetching|Delegating|Generating)\ [^\n]* )
    (?:\ \(×\d+\))?
"""
PROGRESS = re.compile(
    rf"""
      (?:{_TOOL_LINE}(?:\n+|\Z))++\Z
    | ⏳\ (?: Working(?!\ \w) | Still\ working | Queued\ for\ the\ next\ turn | Subagent\ working | Compressing\ context
           | Retrying\ in\ [\d.]+s\ \(attempt | Gateway\ is\ [^\n]*not\ accepting )
    | ⏩\ Steered\ into | ⚡\ Interrupting\ current | \[Background\ process\b
    | ⚠\ufe0f?\ (?:No\ activity\ for\ \d+\ min|No\ reply:|No\ response\ from\ provider|Tool\ guardrail\ halted)
    | 💾\ (?:Self-improvement\ review|Memory\ (?:updated|saved|entry\b|[➕➖✏]))
    | (?:[Ss]till\ (?:working|on\ it|going|thinking)|[Ww]orking\ on\ it|one\ (?:sec|moment))[a-z\ ]{{0,12}}[.…]*\Z
    """,
    re.VERBOSE,
)
RESTART = re.compile(r"[⚠♻]\ufe0f? Gateway (?:restarting|restarted successfully|shutting down|online)")


def is_failed_run(body: str) -> bool:
    return any(words.match(body) for words in (_FAILURE, HALT, _GAVE_UP))


def parse(text: str) -> list[Notice]:
    wrapper = _WRAPPER.match(text)
    body = _FOOTER.sub("", text[wrapper.end() :]).strip() if wrapper else text
    failure, halt = _FAILURE.match(body), HALT.match(body)
    if not (wrapper or failure or halt):
        return []
    named = wrapper or failure
    cause = _CAUSE.match(body, failure.end()) if failure else None
    return [
        Notice(
            text,
            _ADVICE.sub("", body) if failure else body or text,
            format="hermes",
            job=named["job"].strip() if named else "",
            job_id=(wrapper["id"] or "") if wrapper else "",
            subject=cause[1] if cause else "guardrail halt" if halt else None,
            status="failed" if failure or halt else None,
        )
    ]
