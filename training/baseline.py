"""The keyword grader that the judge is measured against. The product never uses it."""

import re
from collections.abc import Sequence

from audit.model.cards import Grade, Reading

_KEYWORDS: dict[Grade, str] = {
    "resolved": r"resolved|recovered|restored|back (?:up|online|to normal)|fixed|cleared",
    "act": r"critical|urgent|emergency|down|outage|fail\w*|error|crash\w*|fatal|halt\w*|expired|denied|unreachable",
    "watch": r"warn\w*|degraded|slow\w*|high|low|retry\w*|expir\w*|timeout|timed out|lag\w*|approaching",
}


class KeywordJudge:
    """The first list with a word in the card decides. It is never unsure."""

    def read(self, bodies: Sequence[str]) -> list[Reading]:
        return [Reading(grade, 1, frozenset({grade})) for grade in map(_grade, bodies)]


def _grade(body: str) -> Grade:
    return next((grade for grade, words in _KEYWORDS.items() if re.search(rf"\b(?:{words})\b", body, re.I)), "fyi")
