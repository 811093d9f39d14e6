"""Cards in, readings and conditions out: batching the cards, and checking each answer."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from audit.judge.llm.caller import OLLAMA_BATCH_CARDS, Caller
from audit.judge.llm.endpoint import NamedLlm
from audit.judge.llm.prompt import INSTRUCTIONS, CardReply, CardsReply
from audit.judge.llm.request import Failure, Request, as_json, estimate_tokens
from audit.judge.llm.words import as_prose, find_quote
from audit.model.cards import SEVERITY, Reading, Source, Status
from audit.model.llm import Description, KnownCondition

LONGEST_CARD = 30_000
"""A longer one is not sent: a grade on part of a card would cover lines that nobody read."""
_CHARACTERS_TO_A_CARD = 1200
"""A batch of long cards holds fewer of them."""


def longest_card(llm: NamedLlm, batch_cards: int | None) -> int:
    """Ollama would cut a card that is longer than a whole batch. Larger batches are the sign of a larger context."""
    if llm.provider != "ollama":
        return LONGEST_CARD
    return min(max(batch_cards or 0, OLLAMA_BATCH_CARDS) * _CHARACTERS_TO_A_CARD, LONGEST_CARD)


@dataclass(frozen=True, eq=False)
class Question:
    """One card, with its secrets masked."""

    source: Source
    body: str
    status: Status | None = None
    room: int | None = None
    at: str | None = None

    def data(self, id: int) -> dict[str, object]:
        known = {"id": id, "room": self.room, "at": self.at, "status": self.status, "text": self.body}
        return {key: value for key, value in known.items() if value}


class Group(NamedTuple):
    """Cards of one source that the LLM says are one condition."""

    readings: dict[Question, Reading]
    known: str | None
    description: Description


@dataclass(frozen=True)
class Questioner:
    """Puts questions to an LLM. It hands over each group as it comes, so that an interrupted run loses little."""

    caller: Caller
    judge: str
    keep: Callable[[Group], None]
    known: Callable[[Source], Sequence[KnownCondition]] = lambda source: ()

    def ask(self, questions: Sequence[Question]) -> dict[Question, Failure]:
        """The questions come newest first. Returns those that got no answer."""
        failures: dict[Question, Failure] = {}
        for batches in _rounds(questions, self.caller.batch_cards):
            requests = [_Batch(self, batch) for batch in batches]
            if obstacle := self.caller.obstacle:
                failures |= {question: obstacle for batch in batches for question in batch}
                continue
            self.caller.send(requests)
            failures |= {question: it.failure for it in requests if it.failure for question in it.open.values()}
        return failures

    def estimate(self, questions: Sequence[Question]) -> tuple[int, int]:
        """The calls and input tokens that `ask` will take if nothing fails."""
        batches = [_Batch(self, batch) for batches in _rounds(questions, self.caller.batch_cards) for batch in batches]
        return len(batches), sum(estimate_tokens(INSTRUCTIONS + as_json(batch.data())) for batch in batches)


def _rounds(questions: Sequence[Question], most_cards: int) -> Iterator[list[list[Question]]]:
    """A source gets one batch in each round, so that the next knows its conditions. Small sources share a batch."""

    def fits(batch: list[Question]) -> bool:
        return len(batch) <= most_cards and sum(len(it.body) for it in batch) <= most_cards * _CHARACTERS_TO_A_CARD

    waiting: dict[Source, deque[Question]] = defaultdict(deque)
    for question in questions:
        waiting[question.source].append(question)
    while queues := [queue for queue in waiting.values() if queue]:
        batches: list[list[Question]] = []
        for queue in queues:
            share = [queue.popleft()]
            while queue and fits([*share, queue[0]]):
                share.append(queue.popleft())
            share.reverse()  # as a person would read them: room by room, oldest first
            share.sort(key=lambda it: it.room or 0)
            if batches and fits(batches[-1] + share):
                batches[-1] += share
            else:
                batches.append(share)
        yield batches


class _Batch(Request[CardsReply]):
    instructions, shape = INSTRUCTIONS, CardsReply

    def __init__(self, questioner: Questioner, questions: Sequence[Question]) -> None:
        self._questioner = questioner
        self.open = dict(enumerate(questions, 1))
        self._shown: dict[str, tuple[Source, str]] = {}
        """The known conditions, by labels that are shorter than their ids and the same in every archive."""

    def data(self) -> object:
        self._shown.clear()
        cards = defaultdict(list)
        for id, question in self.open.items():
            cards[question.source].append(question.data(id))
        return {"sources": [self._about(source) | {"cards": cards[source]} for source in cards]}

    def _about(self, source: Source) -> dict[str, object]:
        known = []
        for condition in self._questioner.known(source):
            label = f"k{len(self._shown) + 1}"
            self._shown[label] = source, condition.id
            known.append(condition._asdict() | {"id": label})
        about = {"sender": as_prose(source.sender), "job": as_prose(source.job), "known": known}
        return {key: value for key, value in about.items() if value}

    def take(self, reply: CardsReply) -> None:
        # Of a card that is answered twice, the worse grade counts.
        cards = [card for condition in reply.conditions for card in condition.cards if card.id in self.open]
        answers = {card.id: card for card in sorted(cards, key=lambda card: SEVERITY[card.grade])}
        for condition in reply.conditions:
            by_source: dict[Source, dict[Question, Reading]] = defaultdict(dict)
            for card in condition.cards:
                if answers.get(card.id) is card and (reading := self._reading(card, self.open[card.id])):
                    question = self.open.pop(card.id)
                    by_source[question.source][question] = reading
            words = Description(*map(as_prose, (condition.headline, condition.reason, condition.next_step)))
            owner, id = self._shown.get(condition.known or "", (None, None))
            for source, readings in by_source.items():
                known = id if source == owner else None
                # Words about several sources may be about another's room, and fit none of them.
                self._questioner.keep(Group(readings, known, words if len(by_source) == 1 else Description()))
        if self.open.keys() & answers.keys():
            raise Failure("Its quote was not in the card.", "Copy each `quote` from its card, character for character.")
        if self.open:
            raise Failure("It left cards out; lower `batch_cards` under [llm].", "Answer for every card.")

    def _reading(self, card: CardReply, question: Question) -> Reading | None:
        if not (quoted := find_quote(card.quote, question.body)):
            return None
        line = len(question.body[: quoted.start() + 1].splitlines()) - 1
        plausible = frozenset({card.grade, card.or_else or card.grade})
        chance = 1 / len(plausible)
        danger = chance if "act" in plausible else 0.0
        reading = Reading(card.grade, chance, plausible, line, card.trait, danger, self._questioner.judge)
        return reading.given(question.status)
