"""Where a text varies from run to run: its figures, times and ids.

Nothing here looks at the value of a digit, so texts that differ only in their digits have their slots in the same
places.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

SlotKind = Literal["figure", "span", "count", "time", "id", "url", "bracket"]


class Slot(NamedTuple):
    kind: SlotKind
    start: int
    end: int


def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE | re.IGNORECASE)


NUMBER = r"(?:\d{1,3}(?:[\ \u00a0\u202f']\d{3}(?![\d:])){1,4}(?:[.,]\d{1,15})?|\d{1,15}(?:[.,]\d{1,15}){0,5})"
_UNIT = r"(?:d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?)(?![a-z])"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:,?\ \d{4}\b)?"
_ISO_DATE = r"\d{4}[-/.]\d\d[-/.]\d\d(?:[T\ _]\d\d[:_-]\d\d(?:[:_-]\d\d)?(?:[.,]\d+)?(?:Z|\ ?[+-]\d\d:?\d\d)?)?"
_ID = r"""
      [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b
    | (?:0x)?(?=[a-f]{0,63}\d)(?=\d{0,63}[a-f])[0-9a-f]{7,128}(?![a-z0-9])  # a hash
    | (?=(?:[a-z]{0,20}\d{1,20}(?=[a-z])){3})(?!\d+[dh]\d+[hm]\d)[a-z0-9]{10,200}  # letters and digits at random
    | (?-i:[A-Z]{2,8})-\d{3,}(?:-\d+)*\b  # a ticket
    | (?:v|\d+\.|v\d+\.)\d+\.\d+\b(?![.,]\d)  # a version
    | \d{16,}
"""

# The first alternative that matches wins. Plain words are passed over whole, which is most of the speed.
_CANDIDATE = _compile(
    rf"""
    (?=[a-z\d‹])(?:
      (?P<url>https?://\S+)
    | (?P<mac>[0-9a-f]{{2}}(?::[0-9a-f]{{2}}){{5}}\b)
    | (?<=\d)(?:[dhm]|e-?)(?=\d)  # inside 4h52m or 2e-05
    | (?P<calendar>\b(?: {_MONTH}\ {_DAY}\b(?!:){_YEAR} | (?:mon|tues|wednes|thurs|fri|satur|sun)day\b
                       | (?-i:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b ))
    | [a-z]++(?!\d|[-_./][a-z_./-]{{0,80}}+\d|-[b-df-hj-np-tv-z]{{9}})
    | (?P<date>{_ISO_DATE} | (?:\d\d?\.\d\d?\.|\d\d?/\d\d?/)\d{{4}}\b | (?:\d{{4}}年)?\d\d?月\d\d?日
        | (?<!:)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?!\d)(?:\ ?[ap]m\b)? | {_DAY}\ {_MONTH}{_YEAR})
    | (?P<address>\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?!\.?\d)(?::\d+|\ port\ \d+)?)
    | (?P<id>{_ID})
    | (?:rp|rs|usd|eur|chf)(?=\d)  # a currency is not the start of a name
    | (?P<name>[a-z](?:(?!{_ISO_DATE})[a-z0-9_]|[-./](?=[a-z0-9_]))*+ | \dxx\b)  # web-01, Te1/1/2, 5xx
    | (?P<number>{NUMBER})
    | (?P<bracket>‹)
    )"""
)
_ID_IN_NAME = _compile(
    rf"""
      -(?:[0-9a-f]{{8,10}}|[b-df-hj-np-tv-z\d]{{9,10}})-[a-z0-9]{{5}}\b(?!-)  # a deployment's pod
    | -(?=[a-z]{{0,4}}\d[a-z])[b-df-hj-np-tv-z\d]{{5}}\b(?!-)  # any other pod
    | (?<=_)(?-i:(?=[^_]{{0,40}}[a-z])(?=[^_]{{0,40}}[A-Z]))[a-z0-9]{{12,}}  # as in ch_3Nq8LkAxTbWz
    | (?<![a-z0-9])(?:{_ID}) | \d{{5,}}
    """
)

_CONTEXT = 32
"""A number's meaning is read from this many characters before it."""
_DURATION = _compile(rf"{NUMBER}\ ?{_UNIT}(?:,?\ ?(?:and\ )?\d{{1,4}}\ ?{_UNIT}){{0,3}}")
_BEFORE_SPAN = _compile(
    r"""\b(?:for|after|took|since|lasted|elapsed|duration|(?:up|down)time|age|(?:resolved|done|finished|completed)\ in)
    [:=]?\ ?(?:about\ |over\ |~)?\Z"""
)
_AFTER_SPAN = _compile(r"\ (?:ago|old|elapsed|so\ far|now)\b")
_WHOLE = _compile(rf"\d{{1,9}}(?![\w%°]|[.,]\d|\ [%°]|\ {_UNIT})")
_ORDINAL = _compile(r"\d{1,9}(?:st|nd|rd|th)\b")
_BEFORE_COUNT = _compile(
    r"""(?:\b(?:occurrences?|attempt|retry|reminder|repeat|escalation|streak|consecutive\ \w+|failure\ count
        |erinnerung|versuch|rappel|tentativ[ea]|recordatorio|intento|lembrete|напоминание|попытка|повтор)
    (?:,?\ (?:number|n[or]\.|n[°º]|№))?[:=]?\ ?\#?|×)\Z"""
)
_AFTER_COUNT = _compile(r"\ (?:times\b|time\(s\)|consecutive\b|occurrences|(?:\w+\ )?in\ a\ row\b)")
_REPEAT_MARK = _compile(r"x\d{1,9}")
_EVENT = "id|pid|order|invoice|ticket|run|build|job|request|trace|snapshot|batch|pipeline|trade|issue|pr|deploy"
_BEFORE_REFERENCE = _compile(rf"\b(?:{_EVENT})(?:\ id)?[:=]?\ ?\Z")
_BEFORE_VISITOR = _compile(r"\b(?:from|ban(?:ned)?|unban|blocked|client|src|source)(?:\ ip)?[:=]?\ ?\Z")
_AFTER_VISITOR = _compile(r"\ (?:has\ been\ |was\ |is\ )?(?:(?:un)?banned|blocked)")

_THINGS = r"""server|node|worker|host|vm|ct|lxc|shard|replica|rack|unit|camera|cam|sensor|zone|printer|bay|slot|pump
    |store|room|freezer|fridge|line|gpu|port|tank|door|gate|dock|till|register|terminal|station|site|rig|miner
    |fan|psu|drive|inverter|charger|boiler|oven|machine|truck|bed|barn|greenhouse|kiosk|locker|lane|channel|circuit|vlan
    |sala|c[aá]mara|caja|caixa|tienda|loja|bomba|tanque|l[ií]nea|linha|servidor|serveur|salle|caisse|pompe|ligne|cella
    |\w*raum|halle|kasse|linie|pumpe|anlage|drucker|kamera|filiale|сервер|касса|камера|насос|линия|датчик|склад|котёл"""
"""Things that come numbered."""
_BEFORE_STATUS = _compile(
    r"\b(?:http(?:s|/\d\.\d)?|status|code|error|return(?:ed|ing|s)|responded(?:\ with)?)[:=\ ]+\Z"
)
_PLURAL = re.compile(r" [a-z]+s\b")
_BEFORE_EXIT = _compile(r"\b(?:exit(?:ed)?(?:\ with)?(?:\ code|\ status)?|rc|errno|signal)[:=\ ]{1,2}\Z")
_BEFORE_NAME = _compile(rf"(?:\b(?:{_THINGS})\ \#?|(?:№|\bn[rº°]\.?)\ ?|\b(?:{_THINGS})=)\Z")
_BEFORE_PORT = _compile(r"[a-z][\w.-]*:\Z")
_LABEL = re.compile(
    rf"(?:^|(?<=\W ))(?!(?i:{_EVENT}|day|week|step|top|part|stage|number)\b)[^\W\d]{{3,}} \Z|[^\W\d] #\Z", re.M
)
_AFTER_LABEL = _compile(r"\ ?:\s|\]|\ (?:is|has|was|ist|est|está)\b")


def find_slots(text: str) -> Iterator[Slot]:
    """The variable parts of a text, in order."""
    at = 0
    while found := _CANDIDATE.search(text, at):
        at = found.end()
        match found.lastgroup:
            case "number":
                if slot := _number(text, *found.span()):
                    at = slot.end
                    yield slot
            case "name":
                yield from _inside_name(text, *found.span())
            case "address" if _follows(_BEFORE_VISITOR, text, found.start()) or _AFTER_VISITOR.match(text, at):
                yield Slot("id", *found.span())
            case "mac":
                yield Slot("id", *found.span())
            case "date" | "calendar":
                yield Slot("time", *found.span())
            case "id" | "url" | "bracket" as kind:
                yield Slot(kind, *found.span())


def _inside_name(text: str, start: int, end: int) -> Iterator[Slot]:
    if text[start - 1 : start] == "(" and _REPEAT_MARK.fullmatch(text, start, end):
        yield Slot("count", start + 1, end)
    for found in _ID_IN_NAME.finditer(text, start, end):
        yield Slot("id", *found.span())


def _number(text: str, start: int, end: int) -> Slot | None:
    """What a free-standing number is. It is no slot if it names a thing or an error."""
    if ordinal := _ORDINAL.match(text, start):
        return Slot("count", start, ordinal.end())
    duration = _DURATION.match(text, start)
    if duration and (_follows(_BEFORE_SPAN, text, start) or _AFTER_SPAN.match(text, duration.end())):
        return Slot("span", start, duration.end())
    if text[end : end + 1] in ("号", "號", "番", "호") or _ends_a_name(text, start):
        return None
    if text[start:end].isdecimal() and _WHOLE.match(text, start):
        if _follows(_BEFORE_COUNT, text, start) or _AFTER_COUNT.match(text, end):
            return Slot("count", start, end)
        if _names_something(text, start, end):
            return None
        if text[start - 1 : start] == "#" or (end - start >= 3 and _follows(_BEFORE_REFERENCE, text, start)):
            return Slot("id", start, end)
    signed = text[start - 1 : start] in ("-", "+") and not re.match(r"[\w)%]", text[max(start - 2, 0) : start - 1])
    return Slot("figure", start - signed, end)


def _ends_a_name(text: str, start: int) -> bool:
    """Such as склад-2, in a script that `_CANDIDATE` does not read as words."""
    return start > 1 and text[start - 1] in "-_" and text[start - 2].isalpha() and not text[start - 2].isascii()


def _names_something(text: str, start: int, end: int) -> bool:
    digits = end - start
    if digits == 3 and _follows(_BEFORE_STATUS, text, start) and not _PLURAL.match(text, end):
        return True
    if _follows(_BEFORE_EXIT, text, start) or (digits in (4, 5) and _follows(_BEFORE_PORT, text, start)):
        return True
    if digits <= 4 and text[end : end + 1] != "/" and _follows(_BEFORE_NAME, text, start):
        return True
    # Any noun may be numbered, but only its place gives it away: "Silo 2: ..." and "Silo #2".
    if digits > 2 or not _follows(_LABEL, text, start):
        return False
    if text[start - 1] == "#":
        return not _follows(_BEFORE_REFERENCE, text, start - 1)
    return _AFTER_LABEL.match(text, end) is not None


def _follows(pattern: re.Pattern[str], text: str, at: int) -> bool:
    return pattern.search(text, max(at - _CONTEXT, 0), at) is not None
