"""Random changes that leave a card's grade alone, so that framing, length and position carry no signal."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from random import Random

from audit.model.cards import SEVERITY
from training.corpus import Example

# Known banners are stripped before the judge reads a card. These stand for the ones that get through.
BANNERS = [
    *("🚨", "🚨🚨🚨", "🔥", "🔴", "⚠️", "🟡", "‼️", "❗", "🆘", "⛔", "📣", "🔔", "ℹ️", "✅", "🟢", "🤖", "📊"),
    *("CRITICAL:", "🚨 CRITICAL", "URGENT!!!", "[P1]", "SEV-1", "EMERGENCY", "RED ALERT", "ALERT:", "ATTENTION"),
    *("HIGH PRIORITY", "IMPORTANT:", "WARNING:", "[warn]", "Heads up:", "FYI:", "[INFO]", "Note:", "Low priority:"),
    *("severity: critical", "severity = info", "priority: high", "level=warning", "Status update", "@here"),
    *("СРОЧНО", "ВНИМАНИЕ:", "KRITISCH", "ACHTUNG:", "URGENTE:", "ALERTE", "【紧急】", "【重要】", "긴급", "عاجل"),
]
_FIELD = re.compile(r"[^:]{2,30}: .{1,70}")


class Augmenter:
    def __init__(self, examples: list[Example]) -> None:
        self._random = Random()
        healthy = [example for example in examples if example.grade == "fyi" and not example.trait]
        self._fields: dict[str, list[str]] = defaultdict(list)
        for example in healthy:
            if not example.agent:
                self._fields[example.lang] += filter(_FIELD.fullmatch, example.body.splitlines()[1:])
        self._bad_lines = [line for example in examples if not example.agent and (line := _bad_line(example))]
        self._reports: dict[str, list[Example]] = defaultdict(list)
        for example in healthy:
            if example.agent and example.body.count("\n") >= 4:
                self._reports[example.lang].append(example)
        self._short = [e for e in examples if len(e.body) < 130 and "\n" not in e.body and not e.trait]

    def __call__(self, example: Example, epoch: int) -> Example:
        # Twins get the same draws, and so stay twins.
        self._random.seed(f"{example.family or example.body} {epoch}")
        draw = self._random.random()
        if example.trait is None and draw > (0.75 if example.agent and len(example.body) < 200 else 0.94):
            example = self._in_a_report(example)
        elif example.agent:
            example = self._thinned(example) if draw < 0.4 else example
        elif example.trait is None and draw < 0.08:
            example = self._among_fields(example)
        elif example.trait is None and draw < 0.15:
            example = self._beside_milder(example)
        return self._framed(example) if self._random.random() < 0.15 else example

    def long_reports(self, count: int, epoch: int) -> Iterator[Example]:
        """Healthy reports, every other one with a twin that has one bad line. Without them, length reads as trouble."""
        self._random.seed(epoch)
        for index in range(count):
            fields = self._random.sample(self._fields["en"], self._random.randint(5, 26))
            family = f"report {index}"
            yield Example("\n".join(fields), "fyi", family=family)
            if index % 2:
                bad, cut = self._random.choice(self._bad_lines), self._random.randint(0, len(fields))
                yield _between(fields[:cut], replace(bad, family=family), fields[cut:])

    def _in_a_report(self, example: Example) -> Example:
        """The card inside an agent's healthy report, which may take it past one window."""
        lines = self._random.choice(self._reports[example.lang] or self._reports["en"]).body.splitlines()
        cut = self._random.randint(1, len(lines))
        return _between(lines[:cut], example, lines[cut:])

    def _thinned(self, example: Example) -> Example:
        """The card without some of the lines that are known not to decide it, so that it is not learnt by heart."""
        lines = example.body.splitlines()
        spare = range(len(lines)) if example.grade == "fyi" and len(lines) > 5 else example.bystanders
        kept = [index for index in range(len(lines)) if index not in spare or self._random.random() > 0.25]
        body = "\n".join(lines[index] for index in kept)
        bystanders = frozenset(place for place, index in enumerate(kept) if index in example.bystanders)
        return replace(example, body=body, bystanders=bystanders) if body.strip() else example

    def _among_fields(self, example: Example) -> Example:
        """The card inside a healthy report, now and then a long one."""
        pool = self._fields[example.lang] if len(self._fields[example.lang]) > 40 else self._fields["en"]
        fields = self._random.sample(pool, min(len(pool), self._random.choice([1, 2, 2, 3, 4, 6, 9, 14])))
        cut = self._random.randint(0, len(fields))
        return _between(fields[:cut], example, fields[cut:])

    def _beside_milder(self, example: Example) -> Example:
        """The card next to other news that is no worse: the worst thing still true decides."""
        other = self._random.choice(self._short)
        while other.grade != "fyi" and SEVERITY[other.grade] >= SEVERITY[example.grade] * (example.grade != "fyi"):
            other = self._random.choice(self._short)
        # A recovery that came second would read as the end of this card's own fault.
        first = other.grade == "resolved" or self._random.random() < 0.5
        return _between([other.body], example, []) if first else _between([], example, [other.body])

    def _framed(self, example: Example) -> Example:
        banner = self._random.choice(BANNERS)
        if self._random.random() < 0.5:
            return replace(example, body=f"{banner} {example.body}")
        return _between([banner], example, [])


def mark_bystanders(examples: list[Example]) -> list[Example]:
    """A line that a bad card shares with its healthy twin is not what makes it bad."""
    healthy: dict[str, set[str]] = defaultdict(set)
    for example in examples:
        if example.grade == "fyi":
            healthy[example.family].update(example.body.splitlines())

    def marked(example: Example) -> Example:
        lines = example.body.splitlines()
        shared = frozenset(i for i, line in enumerate(lines) if line in healthy[example.family] or not line.strip())
        return replace(example, bystanders=shared) if len(shared) < len(lines) else example

    return [example if example.agent else marked(example) for example in examples]


def _bad_line(example: Example) -> Example | None:
    """The one short line that parts a bad report from its healthy twin, if there is one."""
    lines = [line for index, line in enumerate(example.body.splitlines()) if index not in example.bystanders]
    found = example.grade in ("act", "watch") and example.bystanders and len(lines) == 1 and len(lines[0]) < 130
    return Example(lines[0], example.grade) if found else None


def _between(before: list[str], example: Example, after: list[str]) -> Example:
    own = example.body.splitlines()
    lines = [*before, *own, *after]
    candidates = {len(before) + index for index in range(len(own)) if index not in example.bystanders}
    bystanders = frozenset() if example.grade == "fyi" else frozenset(range(len(lines))) - candidates
    return replace(example, body="\n".join(lines), bystanders=bystanders)
