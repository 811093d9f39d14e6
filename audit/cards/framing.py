"""How a card is framed: what its banner, headline and severity field claim, and what is left without them."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from audit.cards import markers as m
from audit.home.config import Markers
from audit.model.cards import LOUDNESS, Claim

_HEAD = 300
"""Banners and headlines end within this many characters. It also bounds the work on a hostile text."""
_EDGE = r"(?<![^\W_\u2e80-\ud7ff])"  # a word boundary that also holds between CJK characters
_END = r"(?![^\W_\u2e80-\ud7ff])"
_SHOUTED = r"(?=(?-i:[^\Wa-zà-ÿа-я\u0590-\u2e7f]{2}))"  # capitals, or CJK, which has none
_DELIMITER = r"[*_]*\s?(?:[:：!！|\])】/]|[-–—·•]\s|[–—]|\.\s|\n|$|[^\w\s,'’\"(.-])"
_NONE = r"(?:0|none|no|zero|нет|keine|ninguno|aucune?|なし|无)(?=\s*(?:$|[\n,;|)]|\.(?!\d)|today|found|open))"
_NEGATION = re.compile(
    r"(?:\b(?:no|not|non|none|never|nothing|zero|without|was|were|from|the|a|an|of|не|нет|без|keine?|nicht|sin|sem|pas"
    r"|aucune?|previously|formerly|had|that|which|if|when)|(?<![\w.])0|n't|[无没未非不]\w{0,6})[\s\"'“«-]*(?:\w+\s)?$",
    re.IGNORECASE,
)
_FAILED = re.compile(
    r"\b(?:failed|failure|(?-i:FAIL))\b(?!\s+(?!(?:to|with|on|for|at|after|in|again|because|due|while|during|twice|and"
    r"|but|since|its|the|last|this|today|tonight|overnight|from|of|detected)\b)(?-i:[a-z]))"
    rf"(?!\s?[:=]\s?0(?![.\d]))|{_EDGE}(?:{'|'.join(m.FAILED_WORDS)}){_END}(?!\s?[:：=]?\s?0(?![.\d]))",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"[1-9](?<![Pp].)(?<![Vv].)(?<![Vv][-_ ].)\d*")  # not zero, and not the digit of P1 or SEV-2
_SENTENCE_END = re.compile(r"(?<=\w\w)[.;]\s|[。\n]")
_RECOVERY_HEADLINE = re.compile(
    r"^.{0,60}?(?:\b(?:resolved|recover(?:ed|y)|cleared|(?-i:OK)|решен[оа]|восстановлен\w*|behoben|resuelto|resolvido"
    r"|résolu)\b|恢复|復旧)",
    re.IGNORECASE,
)
_LABEL_VALUES = re.compile(r"^\S+ (?:\S+ )?\((?:[\w.:/=-]+,? )*(critical|warning)(?:,? [\w.:/=-]+)*\)$")
"""Alertmanager's title lists the label values, the severity among them: `DiskFull (db1 critical)`."""
_CHECKLIST = re.compile("\n[-• ]*[✅✔❌🟢🔴🟡]")


def loudest(claims: Iterable[Claim]) -> Claim:
    return max(claims, key=LOUDNESS.__getitem__, default="routine")


def _says_failed(head: str) -> bool:
    """Whether the headline reports a failure, as opposed to denying or mentioning one."""
    headline = _SENTENCE_END.split(head, maxsplit=1)[0]
    return any(not _NEGATION.search(headline, 0, found.start()) for found in _FAILED.finditer(headline))


class Framing:
    """Reads frames, with the owner's own markers beside the built-in ones."""

    def __init__(self, extra: Markers) -> None:
        critical = _either(m.CRITICAL_WORDS, extra.critical)
        warning = _either(m.WARNING_WORDS + m.ERROR_WORDS, extra.warning)
        words = _either(m.CRITICAL_WORDS + m.WARNING_WORDS, extra.critical + extra.warning)
        labels = f"{words}|{_either(m.ERROR_WORDS + m.OTHER_WORDS)}"
        owners_signs = [marker for marker in extra.critical + extra.warning if not marker[-1:].isalnum()]
        signs = _either([f"[{m.CRITICAL_SIGNS}{m.WARNING_SIGNS}{m.OTHER_SIGNS}]"], owners_signs)
        levels = _either(m.CRITICAL_LEVELS + m.WARNING_LEVELS + m.OTHER_LEVELS)

        self._critical = _compile(rf"[{m.CRITICAL_SIGNS}]|{_EDGE}(?:{critical}){_END}")
        self._warning = _compile(rf"[{m.WARNING_SIGNS}]|{_EDGE}(?:{warning}){_END}")
        self._banner = _compile(
            rf"""[\s*_\#=~>]*[\[(【]?
            (?: (?P<sign>{signs})[\ufe0f\ufe0e]?
              | (?:{labels})(?:[\ /]?(?:{labels})){{0,3}}{_END}(?={_DELIMITER})(?![*_]*:\ ?{_NONE})
              | {_SHOUTED}(?:{words})(?:\ (?-i:ALERT))?(?=\ )(?![^:\n]{{0,30}}:\ ?{_NONE})
            )(?:[*_=~]*[\])】:：!！|/]|[*_=~]+(?=\s|$)|\s*[–—·•|]|\s*-(?=\s)|\.(?=\s))*"""
        )
        self._label = _compile(
            rf"""[{m.CRITICAL_SIGNS.replace("🔥", "")}{m.WARNING_SIGNS}] | (?<=\[)🔥
            | (?<=[\[(【])(?:{critical}|{warning})(?=[\])】:,])
            | (?<=\d[\dZ\]]\ )(?-i:CRITICAL|WARNING|WARN|ERROR)\b
            | {_EDGE}{_SHOUTED}(?:{critical}|{warning})
              (?:\ (?-i:ALERT))?(?={_DELIMITER}|\ \(|\ (?:on|for)\ )(?![*_]*:\ ?{_NONE})
            | (?:(?<=[\]:|]\ )|(?<=[-–—]\ ))(?:{critical}|{warning})(?=:|\ [-–—|]\ )(?!:\ ?{_NONE})"""
        )
        self._field = _compile(
            rf"""(?:^[-•*\ ]*|[,;|]\ ?|{_EDGE})["*]*(?P<name>{_either(m.SEVERITY_FIELDS)})["*]*\ ?[:：=]\ ?[\ "*]*
            (?:(?:{signs})\ufe0f?\ ?)?(?P<level>{critical}|{warning}|{levels}){_END}
            (?!\ (?-i:[a-z]+)\b(?![_=]))["*]*(?:\ *$\n?|\ \|\ )?""",
            re.MULTILINE,
        )
        self._field_name = re.compile(rf"""(?:{_either(m.SEVERITY_FIELDS)})["*]* ?[:：=]""")
        self._read_head = lru_cache(maxsize=4096)(self._read_head_uncached)
        self._claim_of = lru_cache(maxsize=256)(self._claim_of_uncached)
        self._critical_level = _compile(_either(m.CRITICAL_LEVELS))
        self._warning_level = _compile(_either(m.WARNING_LEVELS))

    def strip_banner(self, text: str) -> tuple[Claim, str]:
        """What the signs and labels in front of a text claim, and the text after them."""
        end, kept = 0, None
        while end < _HEAD and (found := self._banner.match(text, end)):
            # The first mark of a checklist is the state of that item, and has to stay with it.
            if found["sign"] and found["sign"] in "✅✔❌🟢🔴🟡" and _CHECKLIST.search(text, found.end()):
                kept = found.start("sign")
            elif not found["sign"]:
                kept = None
            end = found.end()
        if not end:
            return "routine", text
        return self._claim_of(text[:end]), text[end if kept is None else kept :].strip() or text

    def read_headline(self, body: str) -> tuple[Claim, bool]:
        """What a label in the first line or a banner just below it claims, and whether the line says "failed"."""
        # Figures do not change the answer, so the many cards of one wording share it.
        return self._read_head(_FIGURE.sub("9", body[:_HEAD]))

    def _read_head_uncached(self, head: str) -> tuple[Claim, bool]:
        first, *below = head.split("\n", 3)
        claims = [
            self._claim_of(found[0])
            for found in self._label.finditer(first)
            if not found[0][0].isalnum() or not _NEGATION.search(first, 0, found.start())
        ]
        if values := _LABEL_VALUES.search(first):
            claims.append(self._claim_of(values[1]))
        for line in below[:2]:
            found = self._banner.match(line)
            if found and (not found["sign"] or found["sign"] == "🚨" or self._banner.match(line, found.end())):
                claims.append(self.strip_banner(line)[0])
        failed = _says_failed(head)
        return loudest([*claims, "warning" if failed else "routine"]), failed

    def strip_severity(self, body: str, *, recovered: bool) -> tuple[Claim, str]:
        """What a severity field claims, and the body without it. A recovery notice merely repeats the field."""
        if not self._field_name.search(body.lower()):
            return "routine", body
        claims: list[Claim] = []

        def remove(field: re.Match[str]) -> str:
            level = field["level"]
            claim = self._claim_of(level)
            if field["name"].lower() in ("status", "state", "level", "уровень") and claim == "routine":
                return field[0]  # "water level: high" is the news, not its frame
            if self._critical_level.fullmatch(level):
                claim = "critical"
            claims.append("warning" if self._warning_level.fullmatch(level) else claim)
            if field["name"].lower() in ("status", "state") and level.lower() in m.ERROR_WORDS:
                return field[0]  # it claims a warning, but may be the only word on how the run went
            whole_line = field.start() == 0 or body[field.start() - 1] == "\n"
            return "" if whole_line else "\n" if field[0].endswith("\n") else " "

        bare = self._field.sub(remove, body).strip() or body
        return ("routine" if recovered or _is_recovery(body) else loudest(claims)), bare

    def _claim_of_uncached(self, marker: str) -> Claim:
        if self._critical.search(marker):
            return "critical"
        return "warning" if self._warning.search(marker) else "routine"


@cache
def framing_for(markers: Markers) -> Framing:
    return Framing(markers)


def _is_recovery(body: str) -> bool:
    found = _RECOVERY_HEADLINE.match(body)
    return found is not None and not re.search(r"\b(?:not|no)\b|n't", found[0], re.IGNORECASE)


def _either(patterns: Sequence[str], literals: Sequence[str] = ()) -> str:
    own = [re.escape(literal.strip().rstrip("\ufe0f")) for literal in literals if literal.strip()]
    return "|".join(sorted([*patterns, *own], key=len, reverse=True))


def _compile(pattern: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE | re.IGNORECASE | flags)
