"""A body's wording: the template that is left once figures, times and ids are taken out.

Numbers that name something stay: `web-01`, an address, an HTTP status. So does zero, because "0 failed" and
"2 failed" are different news.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from audit.model.time import DAY, HOUR, MINUTE

STATE, SPAN, COUNT = "‹n›", "‹span›", "‹count›"
"""The numeric slots: a measured figure, elapsed time, and a counter of repeats. Only the first is state."""

_NUMBER = r"\d{1,15}(?:[.,]\d{1,15}){0,5}"
_UNIT = r"(?:d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?)(?![a-z])"
_DURATION = rf"{_NUMBER}\ ?{_UNIT}(?:,?\ ?(?:and\ )?\d{{1,4}}\ ?{_UNIT}){{0,3}}"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
_ADDRESS = r"\d{1,3}(?:\.\d{1,3}){3}"
_FREE = r"(?<![a-z0-9_])(?<![^\W\d][-_])(?<![a-z][./])"  # not the tail of a name

# In order: the first alternative that matches at a position wins. `lead` groups are context, and stay.
_VARIABLE = re.compile(
    rf"""
    (?=[\d\#×‹+-]|\b[a-z]|(?<=[-_])[a-z])(?:
      (?P<url>https?://\S+)
    | (?P<time>
          \d{{4}}[-/.]\d\d[-/.]\d\d(?:[T\ _]\d\d[:_-]\d\d(?:[:_-]\d\d)?(?:[.,]\d+)?(?:Z|\ ?[+-]\d\d:?\d\d)?)?
        | (?<![\d.:])\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?!\d)(?:\ ?[ap]m\b)?
        | (?<![\d.])\d\d?(?P<dot>[./])\d\d?(?P=dot)20\d\d\b | \d{{4}}年\d\d?月\d\d?日 | \d\d?月\d\d?日
        | \b\d\d?(?:st|nd|rd|th)?\ {_MONTH}(?:,?\ 20\d\d)? | \b{_MONTH}\ \d\d?(?:st|nd|rd|th)?\b(?!:)(?:,?\ 20\d\d)?
        | \b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b | \b(?-i:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b)
    | (?P<count_lead>\b(?:occurrences?|attempt|retry|reminder|repeat|escalation|streak|consecutive\ \w+|failure\ count)
          (?:\ no\.)?[:=]?\ ?\#?|×|\((?=x\d)x)(?P<count>\d{{1,9}})\b(?![.,]\d|%|\ ?{_UNIT})
    | {_FREE}(?P<times>\d{{1,9}})(?:(?:st|nd|rd|th)\b|(?=\ (?:times|consecutive|occurrences|(?:\w+\ )?in\ a\ row)\b))
    | (?P<span_lead>\b(?:for|after|took|since|lasted|elapsed|duration|(?:up|down)time|age|resolved\ in|(?:done|finished
          |completed)\ in):?\ (?:about\ |over\ |~)?)(?P<span>{_DURATION})
    | {_FREE}(?P<ago>{_DURATION})(?=\ (?:ago|old|elapsed|so\ far|now)\b)
    | (?P<id_lead>\b(?:from|ban(?:ned)?|unban|blocked|client)(?:\ ip)?:?\ (?={_ADDRESS})
          |\b(?:id|pid|order|invoice|ticket|run|build|job|request|trace|snapshot|batch)(?:\ id)?[:=]?\ ?(?=\d{{3}})|\#)
      (?P<ref>{_ADDRESS}(?:\ port\ \d+)?|\d+\b(?![.,]\d|%))
    | (?P<name>\b{_ADDRESS}(?::\d+)?
        | \b(?:https?|status(?:\ code)?|code|error|returned|returning|responded(?:\ with)?)[:=\ ]{{1,2}}[1-5]\d\d\b(?![.,]\d)
        | \b(?:exit(?:ed)?(?:\ with)?(?:\ code|\ status)?|rc|errno|signal|port)[:=\ ]{{1,2}}\d{{1,5}}\b
        | \b(?:server|node|worker|host|vm|ct|shard|replica|rack|unit|camera|sensor|zone|printer|bay|slot|pump|store
            |room|freezer|line|gpu)\ \#?\d{{1,4}}(?![\w%°/]|[.,]\d|\ ?%))
    | (?P<id>\b[0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}\b
        | (?<=\w)-(?:[0-9a-f]{{8,10}}-[a-z0-9]{{5}}|\d{{8}}-[a-z0-9]{{5}}|(?=[a-z]{{0,4}}\d)(?=\d{{0,4}}[a-z])[b-df-hj-np-tv-z2-9]{{5}})\b(?!-)
        | (?<![a-z0-9])(?:0x)?(?=[a-f]{{0,63}}\d)(?=\d{{0,63}}[a-f])[0-9a-f]{{7,128}}(?![a-z0-9])
        | (?<![a-z0-9])(?=(?:[a-z]{{0,20}}\d{{1,20}}(?=[a-z])){{3}})[a-z0-9]{{10,200}}
        | \b(?-i:[A-Z]{{2,8}})-\d{{3,}}(?:-\d+)*\b | (?<=[a-z_/-])\d{{5,}} | \d{{16,}} | \bv?\d+\.\d+\.\d+\b(?![.,]\d))
    | {_FREE}(?P<figure>(?:(?<![\w)%])[-+])?{_NUMBER})
    | (?P<bracket>‹)
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_SECONDS = {"d": DAY, "h": HOUR, "m": MINUTE, "s": 1}


class Worded(NamedTuple):
    template: str
    figures: list[float]
    """The values of the numeric slots, in order."""
    occurrence: int | None


def word(body: str) -> Worded:
    figures: list[float] = []
    counts: list[int] = []

    def mask(found: re.Match[str]) -> str:
        kind = found.lastgroup or ""
        match kind:
            case "figure":
                if found[0] == "0":
                    return "0"
                figures.append(_value(found[0]))
                return STATE
            case "count" | "times":
                counts.append(int(found[kind]))
                figures.append(counts[-1])
                return (found["count_lead"] or "") + COUNT
            case "span" | "ago":
                figures.append(_seconds(found[kind]))
                return (found["span_lead"] or "") + SPAN
            case "id" | "ref":
                return (found["id_lead"] or "") + "‹id›"
            case "url":
                return re.sub(r"(?<=[^/]/)[\w-]*\d[\w-]*(?![\w.])", "‹id›", re.split("[?#‹]", found[0])[0])
            case "time":
                return "‹time›"
            case "bracket":
                return "<"
        return found[0]

    return Worded(_VARIABLE.sub(mask, body), figures, counts[0] if counts else None)


@lru_cache(maxsize=4096)
def state_slots(template: str) -> tuple[int, ...]:
    """Which of a card's figures are state, as opposed to elapsed time or a counter."""
    slots = re.findall(f"{STATE}|{SPAN}|{COUNT}", template)
    return tuple(index for index, slot in enumerate(slots) if slot == STATE)


def written_figure(body: str, slot: int) -> str:
    """A figure as the card wrote it, with its sign of currency and its unit."""
    numeric = [
        found
        for found in _VARIABLE.finditer(body)
        if found.lastgroup in ("figure", "count", "times", "span", "ago") and found[0] != "0"
    ]
    start, end = numeric[slot].span()
    unit = re.match(r" ?(?:%|°[CF]?|[KMGT]i?B\b|ms\b|days?\b)|[a-zA-Z]{1,3}\b", body[end:])
    return body[start - (body[start - 1 : start] in tuple("$€£¥")) : end + (unit.end() if unit else 0)]


def _value(number: str) -> float:
    """Read 1,840 and 1.840,5 alike. A lone separator is a decimal point unless it is a comma before three digits."""
    if "," not in number and number.count(".") < 2:
        return float(number)
    *whole, last = re.split("[.,]", number)
    grouped = len(last) == 3 and not ("," in number and "." in number)
    return float("".join(whole) + ("" if grouped else ".") + last)


def _seconds(duration: str) -> float:
    parts = re.findall(rf"({_NUMBER}) ?([dhms])", duration.casefold())
    return sum(_value(number) * _SECONDS[unit] for number, unit in parts)
