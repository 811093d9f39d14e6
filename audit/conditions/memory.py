"""The wordings of one source that are grouped already, and the placing of new ones among them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from audit.archive import Archive
from audit.conditions import reasons
from audit.conditions.clusters import cluster
from audit.conditions.corrections import assign
from audit.conditions.ids import id_for
from audit.conditions.likeness import Scores, compare
from audit.conditions.specimens import Specimen, Tone, specimen_of, with_lists_known
from audit.conditions.subjects import REPORTS
from audit.model.cards import Wording

# Together these bound the work for one batch, however many wordings a source has.
_REMEMBERED = 4000
_RECENT = 200
_EXAMPLES = 8


@dataclass(slots=True)
class _Known:
    specimen: Specimen
    condition: str
    strand: str
    """The condition that grouping chose. Merged conditions go on attracting wordings each on its own."""
    vector: Scores | None

    @property
    def cluster(self) -> tuple[str, str]:
        return self.condition, self.strand


class Grouped:
    def __init__(
        self,
        archive: Archive,
        source_id: int,
        wordings: Mapping[int, Wording],
        embed: Callable[[Sequence[str]], Scores],
    ) -> None:
        self._conditions = archive.conditions
        self._store = store = archive.specimens
        self._embed = embed
        self._known = [
            _Known(
                Specimen(wordings[id], Tone(*tone), repeats, store.debut(id)),
                condition,
                strand,
                np.asarray(vector, np.float32) if vector else None,
            )
            for id, condition, strand, tone, repeats, vector in store.remembered(source_id, _REMEMBERED)
        ]
        # A doubtful card may be one more of the job's reports, so a few of those stand for the rest.
        reports = archive.conditions.of_subject(source_id, REPORTS) or ""
        self._reports = [
            _Known(specimen_of(wordings[id], store.readings(id), store.debut(id)), reports, reports, None)
            for id in store.filed_reports(reports, _EXAMPLES)
        ]

    def place(self, new: Sequence[Specimen]) -> None:
        """Give each of these a condition: one that exists, or one that the earliest of its kind starts."""
        alone = len(self._known) + len(new) == 1
        vectors = np.zeros((1, 1), np.float32) if alone else self._vectors(new)
        known = self._candidates(new, vectors)
        old = [*self._reports, *known]
        specimens = with_lists_known([*(it.specimen for it in old), *new])
        unembedded = np.zeros((len(self._reports), vectors.shape[1]), np.float32)
        likeness = compare(specimens, np.vstack([unembedded, *_vectors_of(known), vectors]))
        numbers: dict[tuple[str, str], int] = {}
        settled = [numbers.setdefault(it.cluster, len(numbers)) for it in old]
        labels = cluster(likeness, settled, new)

        homes = {number: home for home, number in numbers.items()}
        rows = defaultdict(list)
        for row, label in enumerate(labels):
            rows[label].append(row)
        for row, (specimen, vector) in enumerate(zip(new, vectors, strict=True), len(old)):
            home, why = homes.get(labels[row]), reasons.FIRST
            if home:
                others = [other for other in rows[labels[row]] if other != row]
                why = reasons.RESEMBLANCE[likeness.largest_term(row, others[likeness.score[row, others].argmax()])]
            homes[labels[row]] = self._add(specimen, home, why, None if alone else vector)
        del self._known[:-_REMEMBERED]

    def _add(
        self, specimen: Specimen, home: tuple[str, str] | None, why: str, vector: Scores | None
    ) -> tuple[str, str]:
        wording = specimen.wording
        condition, strand = home or (id_for(self._conditions, wording),) * 2
        self._known.append(_Known(specimen, assign(self._conditions, wording, condition, why), strand, vector))
        self._store.remember(wording.id, strand, specimen.tone, () if vector is None else vector)
        return condition, strand

    def _vectors(self, new: Sequence[Specimen]) -> Scores:
        """Wordings with one frame share one vector, which spares the model a card for every change in a list."""
        unread = [it for it in self._known if it.vector is None]
        by_frame = {it.specimen.frame: it.vector for it in self._known if it.vector is not None}
        wanted = [*(it.specimen for it in unread), *new]
        texts = {it.frame: it.gist for it in reversed(wanted) if it.frame not in by_frame}
        if texts:
            by_frame.update(zip(texts, self._embed(list(texts.values())), strict=True))
        for known in unread:
            known.vector = by_frame[known.specimen.frame]
            self._store.set_vector(known.specimen.wording.id, known.vector)
        return np.array([by_frame[it.frame] for it in new], np.float32)

    def _candidates(self, new: Sequence[Specimen], vectors: Scores) -> list[_Known]:
        """The latest wordings, the older ones that are nearest to a new one, and examples of their conditions."""
        if len(self._known) <= _RECENT:
            return list(self._known)
        nearest = (vectors @ np.array(_vectors_of(self._known)).T).argmax(axis=1)
        rows = {*range(len(self._known))[-_RECENT:], *map(int, nearest), *self._sharing_rarest_word(new)}
        members = defaultdict(list)
        for row, known in enumerate(self._known):
            members[known.cluster].append(row)
        examples = {example for row in rows for example in members[self._known[row].cluster][-_EXAMPLES:]}
        return [self._known[row] for row in sorted(rows | examples)]

    def _sharing_rarest_word(self, new: Sequence[Specimen]) -> Iterator[int]:
        """An encoder hardly tells web-17 from web-71, so the nearest meaning may be another host's."""
        wanted = {word for it in new for word in it.frame}
        rows = defaultdict(list)
        for row, known in enumerate(self._known):
            for word in wanted.intersection(known.specimen.frame):
                rows[word].append(row)
        for specimen in new:
            yield from min((rows[word] for word in specimen.frame if word in rows), key=len, default=[])[-2:]


def _vectors_of(known: Sequence[_Known]) -> list[Scores]:
    return [it.vector for it in known if it.vector is not None]
