"""`replay` from end to end."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter

from audit.commands.replay import diagnosis
from audit.commands.replay.briefs import Brief, Briefer
from audit.commands.replay.probes import read_probes
from audit.commands.replay.recommend import recommend, ruled_loud
from audit.commands.replay.trial import Bench, Trial
from audit.conditions.lookup import conditions_meant
from audit.delivery.decisions import Arrival
from audit.delivery.step import is_listed
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.model.audit import Audit
from audit.model.policy import Flag, Policy, ReasonCount
from audit.pipeline import auditing

_LEADING, _OF_A_KIND = 5, 2


@dataclass(frozen=True, slots=True)
class Replay:
    audit: Audit
    arrivals: Sequence[Arrival]
    trial: Trial
    recommended: bool
    interruptions_before: int
    reasons: Sequence[ReasonCount]
    flags: Sequence[Flag]
    sizes: Sequence[diagnosis.Band]
    rollup_threshold: int | None
    briefs: Sequence[Brief]
    """For the sources that a recommended policy would change, the most changed first."""

    @property
    def leading(self) -> Sequence[Brief]:
        """As many as an owner will act on. Routine reports win on volume, so other kinds of change get a turn."""
        seen: Counter[str] = Counter()
        ranked = []
        for brief in self.briefs:
            seen[brief.lead.kind] += 1
            ranked.append((seen[brief.lead.kind] > _OF_A_KIND, brief))
        return [brief for _, brief in sorted(ranked, key=itemgetter(0))[:_LEADING]]


def run_replay(workspace: Workspace, query: Query, policy: Policy, *, recommended: bool, adopting: bool) -> Replay:
    """Try a policy; or, if `recommended`, find the best one that keeps its quiet hours and do-not-silence list."""
    with auditing(workspace, query) as auditor:
        audit = auditor.audit()
        briefer = Briefer(audit, auditor.archive, workspace.thresholds)
        meant = {entry: conditions_meant(auditor.archive, entry) for entry in policy.never_silence}
        ruled = list(ruled_loud(auditor.archive)) if recommended or adopting else []
    policy = policy.never_silencing(sorted(id for ids in meant.values() for id in ids) + ruled)
    bench = Bench(audit, read_probes(auditor.judges.embedded), workspace.thresholds)
    threshold = diagnosis.rollup_threshold(audit.conditions)
    trial = recommend(bench, policy, threshold) if recommended else bench.run(policy)

    def covers_any(entry: str) -> bool:
        return entry in ruled or any(
            it.condition in meant.get(entry, ()) or is_listed(it.judged.card, it.condition, entry)
            for it in bench.arrivals
        )

    return Replay(
        audit=audit,
        arrivals=bench.arrivals,
        trial=trial,
        recommended=recommended,
        interruptions_before=bench.interruptions,
        reasons=diagnosis.count_reasons(zip((it.card.at for it in audit.cards), trial.decisions, strict=True)),
        flags=list(diagnosis.flag_rules(trial.policy, trial.decisions, covers_any)),
        sizes=diagnosis.size_bands(audit.conditions),
        rollup_threshold=threshold,
        briefs=briefer.for_trial(bench.arrivals, trial) if recommended else (),
    )
