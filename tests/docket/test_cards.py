"""The docket card by card: what it lists, and how far each answer goes."""

import json

import pytest

from audit.cards import reader
from audit.cards.wording import word
from audit.model.time import DAY, HOUR
from tests.fleet import START, hermes, link

REPORT, OUTAGE = "Copied all the orders to the warehouse", "No order reached the warehouse, and none will"


@pytest.fixture
def docket(cli):
    return lambda *args: json.loads(cli("docket", "--offline", "--json", *args, now=START + DAY).stdout)["dossiers"]


@pytest.fixture
def take(cli):
    def run(*lines):
        file = "\n".join(map(json.dumps, lines))
        return cli("rule", "--from", "-", "--by", "bot", "--json", input=file, now=START + DAY)

    return run


@pytest.fixture
def one_condition(fleet, cli):
    """Posts one job's cards an hour apart, and has them grouped together as if by the model."""

    def post(*cards):
        ids = [fleet.post(hour * HOUR, hermes("sync", text), grade) for hour, (text, grade) in enumerate(cards)]
        first, *others = fleet.audit(DAY).conditions
        with fleet.workspace.archive() as archive:
            for other in others:
                archive.conditions.move(archive.conditions.wording_ids(other.id), first.id, "alike")
        return ids

    return post


def filled(line, **by_words):
    """The line, with keys added to each card that holds one of the words."""
    answers = ([it for key, it in by_words.items() if key in card["text"]] for card in line["cards"])
    return line | {"cards": [card | (own[0] if own else {}) for card, own in zip(line["cards"], answers, strict=True)]}


def words(audit):
    return [(judged.grade, judged.judge) for judged in audit.cards]


def groups(audit):
    return sorted([judged.card.message_ids[0] for judged in condition.cards] for condition in audit.conditions)


def test_what_needs_the_owner_is_on_the_docket_until_it_has_had_a_second_reading(fleet, docket, take):
    fleet.post(0, hermes("backup", "The backup is empty", "a" * 12), "act")
    fleet.post(0, hermes("digest", "Four new mails", "b" * 12), "fyi")
    fleet.save(DAY)

    [line] = docket()
    take(filled(line, empty={"grade": "act"}) | {"headline": "No backup", "next_step": "Mount the disk."})

    listed = fleet.audit(DAY).conditions[0]
    assert (listed.needs_owner, listed.title, listed.next_step, docket()) == (True, "No backup", "Mount the disk.", [])


def test_every_distinct_fault_is_listed_whole_and_all_adds_the_healthy_cards(one_condition, docket):
    faults = [(f"The {part} has crashed", "act") for part in ("pump", "fan", "door", "lamp", "belt", "arm")]
    long = ("The log says:\n" + "one more step is done\n" * 400 + "and then it broke", "act")
    one_condition(("It began", "fyi"), (REPORT, "fyi"), *faults, long, faults[0])

    [some], [every] = docket(), docket("--all")

    assert (len(some["cards"]), len(every["cards"])) == (8, 9)
    assert any(long[0] in card["text"] for card in some["cards"])


def test_a_cards_grade_reaches_its_repeats_and_the_lines_grade_the_rest(fleet, one_condition, docket, take):
    one_condition((OUTAGE, "fyi"), ("Sync is slow today", "act"), (OUTAGE, "fyi"), ("Sync crawls along", "act"))
    line = filled(docket("--all")[0], reached={"grade": "act"}) | {"grade": "watch"}

    first, second = (json.loads(take(line).stdout) for _ in range(2))

    assert (len(first["added"]), second["added"], second["known"]) == (2, [], 2)
    assert words(fleet.audit(DAY)) == [(grade, "agent:bot") for grade in ("act", "watch", "act", "watch")]


def test_a_cards_grade_leaves_other_figures_alone(fleet, one_condition, docket, take):
    one_condition(("Disk /data is 85% full", "act"), ("Disk /data is 99% full", "act"))

    take(filled(docket()[0], **{"85%": {"grade": "watch"}}))

    assert words(fleet.audit(DAY)) == [("watch", "agent:bot"), ("act", "embedded")]


def test_a_docket_of_the_first_release_lowers_only_the_cards_that_it_listed(fleet, one_condition, docket, take):
    one_condition(("A test record was malformed", "act"), (OUTAGE, "act"), ("A test record was too long", "act"))
    [line] = docket()
    cards = [{"at": card["at"], "text": card["text"]} for card in line["cards"] if "test record" in card["text"]]

    take(line | {"cards": cards, "grade": "fyi"})

    assert [grade for grade, _ in words(fleet.audit(DAY))] == ["fyi", "act", "fyi"]


def test_a_fault_is_moved_out_of_the_reports_that_it_is_worded_like(fleet, one_condition, docket, take):
    ids = one_condition(*((f"Sent {sent}% of the invoices", "fyi") for sent in (100, 0, 100, 0)))
    line = filled(docket("--all")[0], **{" 0%": {"grade": "act", "belongs_to": "new: unsent"}})

    said = take(line).stderr
    audit = fleet.audit(DAY)

    assert ("Moved 1 wording" in said, groups(audit)) == (True, [ids[::2], ids[1::2]])
    assert [grade for grade, _ in words(audit)] == ["fyi", "act", "fyi", "act"]
    again = take(line)
    assert (json.loads(again.stdout)["added"], again.stderr) == ([], "")
    assert [it.id for it in fleet.audit(DAY).conditions] == [it.id for it in audit.conditions]


@pytest.mark.parametrize("ruled", [False, True])
def test_lines_are_joined_unless_the_owner_has_ruled_on_one(fleet, cli, docket, take, ruled):
    ids = [fleet.post(0, hermes("sync", REPORT), "fyi"), fleet.post(HOUR, hermes("sync", OUTAGE), "act")]
    fleet.save(DAY)
    one, other = docket("--all")
    if ruled:
        cli("rule", link(ids[0]), "--wanted", now=START + DAY)

    said = take(one | {"belongs_to": other["condition"]}, other | {"belongs_to": one["condition"]}).stderr

    assert (groups(fleet.audit(DAY)) == [ids], "Did not move" in said) == (not ruled, ruled)


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ({"grade": "akt"}, "Did you mean 'act'"),
        ({"grade": "fyi", "card": "-1/2/abcdef"}, "is not in the archive"),
        ({"grade": "fyi", "card": "9" * 30 + "/2/abcdef"}, "is not in the archive"),
        ({"belongs_to": "backups"}, "or `new:` and a name"),
        ({"belongs_to": 3}, "must be text"),
    ],
)
def test_a_bad_card_is_named_and_nothing_is_applied(fleet, one_condition, docket, take, answer, said):
    one_condition((OUTAGE, "act"))

    result = take(filled(docket()[0], reached=answer) | {"grade": "fyi"})

    assert (result.exit_code, said in result.stderr) == (1, True), result.stderr
    assert words(fleet.audit(DAY)) == [("act", "embedded")]


def test_a_card_cannot_be_moved_to_another_source(fleet, docket, take):
    fleet.post(0, hermes("backup", "The backup is empty", "a" * 12), "act")
    fleet.post(0, hermes("digest", "Four new mails", "b" * 12), "fyi")
    fleet.save(DAY)
    one, other = docket("--all")

    assert "of another source" in take(one | {"belongs_to": other["condition"]}).stderr


def test_a_grade_does_not_pass_to_a_card_that_was_edited_since(fleet, docket, take):
    id = fleet.post(0, hermes("sync", "Disk /data is 85% full"), "act")
    fleet.save(DAY)
    [line] = docket()
    fleet._messages, fleet._next_id = [], id - 1
    fleet.post(0, hermes("sync", "Disk /data is 99% full"), "act", edited_at=START + HOUR)
    fleet.audit(DAY)

    results = take(line | {"grade": "fyi"}), take(filled(line, Disk={"grade": "fyi"}))

    assert all("Write a new docket" in result.stderr for result in results)
    assert words(fleet.audit(DAY)) == [("act", "embedded")]


def test_the_same_grade_on_a_docket_that_shows_more_is_news(fleet, one_condition, docket, take):
    one_condition((OUTAGE, "act"), ("A test record was malformed", "act"))
    take(docket("--since", "2026-11-01 00:30")[0] | {"grade": "watch"})

    take(docket("--all")[0] | {"grade": "watch"})

    assert words(fleet.audit(DAY)) == [("watch", "agent:bot")] * 2


def test_an_agents_latest_word_on_a_card_counts(fleet, one_condition, docket, take):
    one_condition((OUTAGE, "watch"))
    [line] = docket("--all")
    on_card = filled(line, reached={"grade": "act"})

    for answer in (on_card, line | {"grade": "fyi"}, on_card):
        take(answer)

    assert words(fleet.audit(DAY)) == [("act", "agent:bot")]


def test_a_line_moves_no_card_that_came_after_it_was_written(fleet, one_condition, docket, take):
    ids = one_condition(("A test record was malformed", "act"))
    ids.append(fleet.post(HOUR, hermes("sync", REPORT), "fyi"))
    fleet.save(DAY)
    fault, report = docket("--all")
    later = fleet.post(2 * HOUR, hermes("sync", "A test record was malformed, and so was every real one"), "act")
    assert groups(fleet.audit(DAY)) == [[ids[0], later], ids[1:]]

    take(fault | {"grade": "fyi", "belongs_to": report["condition"]})

    assert groups(fleet.audit(DAY)) == [ids, [later]]


def test_a_new_grade_for_the_line_leaves_a_cards_own_grade(fleet, one_condition, docket, take):
    one_condition(*((f"Disk /data is {share}% full", "watch") for share in (80, 85, 90)))
    line = filled(docket("--all")[0], **{"85%": {"grade": "act"}})

    for grade in ("watch", "fyi"):
        take(line | {"grade": grade})

    assert [grade for grade, _ in words(fleet.audit(DAY))] == ["fyi", "act", "fyi"]


@pytest.mark.parametrize(("read", "given"), [("act", "fyi"), ("fyi", "act")])
def test_a_cards_grade_outlasts_a_new_reader(fleet, docket, take, monkeypatch, read, given):
    for hour, share in enumerate((85, 85, 99)):
        fleet.post(hour * HOUR, hermes("sync", f"The spool is {share}% full."), read)
    fleet.save(DAY)
    take(filled(docket("--all")[0], **{"85%": {"grade": given}}))

    monkeypatch.setattr(reader, "_VERSION", reader._VERSION + 1)
    monkeypatch.setattr(reader, "word", lambda body: (word(body).template.lower(), *word(body)[1:]))

    assert words(fleet.audit(DAY)) == [(given, "agent:bot"), (given, "agent:bot"), (read, "embedded")]


@pytest.mark.parametrize(("before", "given", "after"), [("act", "fyi", "act"), ("watch", "act", "fyi")])
def test_a_cards_grade_ends_when_the_card_is_edited_to_say_otherwise(fleet, docket, take, before, given, after):
    id = fleet.post(0, hermes("sync", "A test record was malformed"), before)
    fleet.save(DAY)
    take(filled(docket("--all")[0], record={"grade": given}))

    fleet._messages, fleet._next_id = [], id - 1
    fleet.post(0, hermes("sync", OUTAGE if after == "act" else REPORT), after, edited_at=START + HOUR)

    assert words(fleet.audit(DAY)) == [(after, "embedded")]


@pytest.mark.parametrize(("grade", "step"), [("Grade", "Next step"), ("GRADE", "nextStep"), ("grade", "next-step")])
def test_a_key_counts_however_it_is_spelt(fleet, one_condition, docket, take, grade, step):
    one_condition((OUTAGE, "watch"))
    [line] = docket("--all")

    take(filled(line, reached={grade: "act"}) | {"grade": "fyi", step: "Call the warehouse."})

    audit = fleet.audit(DAY)
    assert (words(audit), audit.conditions[0].next_step) == ([("act", "agent:bot")], "Call the warehouse.")


def test_words_on_a_card_count_like_those_on_its_line(fleet, one_condition, docket, take):
    one_condition((OUTAGE, "watch"))
    [line] = docket("--all")
    answer = {"grade": "act", "headline": "Orders are stuck", "quote": "none  will"}

    assert "not in the cards" in take(filled(line, reached=answer | {"quote": "on fire"})).stderr
    take(filled(line, reached=answer) | {"headline": "Sync", "next_step": "Call the warehouse."})

    [told] = fleet.audit(DAY).conditions
    assert (told.title, told.quote, told.next_step) == ("Orders are stuck", "none will", "Call the warehouse.")
