"""No fault hides among a job's healthy reports. Grades are given; the encoder is the real one."""

from dataclasses import replace

import pytest

from audit.conditions.forks import fork_wordings
from audit.conditions.lookup import find_condition
from audit.model.cards import DEEP, Reading
from audit.model.time import DAY, HOUR, MINUTE
from tests.conditions.posts import ALL_WELL, parts, round_of_checks
from tests.conditions.test_grouping import JUDGE, grouped, never
from tests.fleet import CHAT, START, hermes, link

DOUBT = {"or_else": ["act"]}


def reread(fleet, post, grade):
    """As the deep reader would."""
    with fleet.workspace.archive() as archive:
        [card] = archive.cards.in_message(CHAT, post)
        reading = Reading(grade, 0.99, frozenset({grade}), danger=float(grade == "act"), judge=DEEP)
        ids = [it.id for it, _ in archive.readings.read_as(archive.readings.all(), card.at, card.at + 1)]
        archive.readings.give((id, archive.readings.add(f"{post} {grade}", reading)) for id in ids)


def regrade(fleet, post, grade):
    """As an LLM would."""
    with fleet.workspace.archive() as archive:
        fork_wordings(archive, {(CHAT, post, 0): grade})


@pytest.mark.parametrize("doubt", [{}, DOUBT])
def test_a_named_jobs_reports_are_one_condition_whatever_they_say(fleet, doubt):
    texts = ("New coin: $MOSS", "New coin: $KITE", "发现新币 $PLUM", '{"coins": []}', round_of_checks("Nada de nuevo."))
    posts = [fleet.post(n * HOUR, hermes("feed", text), "fyi", **doubt) for n, text in enumerate(texts)]
    other = fleet.post(0, hermes("other", texts[0], "f" * 12), "fyi")
    assert parts(fleet, posts, [other], embed=never)


LISTINGS = [f"New in the auction: {lot}\nOpening bid: 40 euros" for lot in ("easel", "barometer", "tandem")]
MIRRORS = [f"{day}: the mirror was refreshed and verified" for day in ("Daily run", "Run daily", "Daily, run")]


@pytest.mark.parametrize("wrap", [str, lambda text: hermes("scout", text)])
@pytest.mark.parametrize(
    ("before", "text", "grade", "or_else", "is_report"),
    [
        (LISTINGS, "New in the auction: wreck\nOpening bid: 45 euros", "watch", ["fyi"], True),
        (LISTINGS, "New in the auction: wreck\nOpening bid: 45 euros", "watch", [], False),
        (LISTINGS, "New in the auction: wreck\nOpening bid: 45 euros", "act", ["fyi", "watch"], False),
        (LISTINGS, "The auction site was slow to answer.", "watch", ["fyi"], False),
        (MIRRORS, "Daily run: the mirror was refreshed, not verified", "watch", ["fyi"], False),
    ],
)
def test_a_slight_doubt_is_one_more_report_if_it_is_no_newer_than_they_are(
    fleet, wrap, before, text, grade, or_else, is_report
):
    reports = [fleet.post(n * HOUR, wrap(it), "fyi") for n, it in enumerate(before)]
    last = fleet.post(3 * HOUR, wrap(text), grade, or_else=or_else)
    assert parts(fleet, [*reports, last]) if is_report else parts(fleet, reports, [last])
    judged = fleet.audit(4 * HOUR).cards[-1]
    assert judged.plausible == {grade, *or_else}
    assert grade == "act" or (judged.grade == "fyi") == is_report


VITALS = "kiln {} °C | fans 4/4 | door shut | log written"
ODD_VITALS = "kiln 910 °C | fans 3/4 (stalled: rear) | door shut | log written"


def vitals(fleet, wrap=str):
    return [fleet.post(n * HOUR, wrap(VITALS.format(900 + n)), "fyi") for n in range(3)]


@pytest.mark.parametrize("wrap", [str, lambda text: hermes("kiln", text)])
@pytest.mark.parametrize("pulled_between", [False, True])
@pytest.mark.parametrize(("grade", "or_else"), [("fyi", "act"), ("watch", "fyi")])
def test_a_doubtful_card_that_adds_to_a_fixed_report_stays_apart_until_it_is_cleared(
    fleet, wrap, pulled_between, grade, or_else
):
    reports = vitals(fleet, wrap)
    if pulled_between:
        grouped(fleet)
    odd = fleet.post(3 * HOUR, wrap(ODD_VITALS), grade, or_else=[or_else])
    assert parts(fleet, reports, [odd])
    judged = fleet.audit(4 * HOUR).cards[-1]
    assert (judged.grade, judged.plausible) == (grade, {grade, or_else})

    former = grouped(fleet)[odd].condition
    reread(fleet, odd, "fyi")
    assert parts(fleet, [*reports, odd])
    with fleet.workspace.archive() as archive:
        assert find_condition(archive, former) == archive.cards.in_message(CHAT, odd)[0].wording.condition


def test_a_doubt_in_a_feed_is_one_more_report_though_an_item_came_twice(fleet):
    texts = (LISTINGS[0], *LISTINGS)
    reports = [fleet.post(n * HOUR, hermes("scout", text), "fyi") for n, text in enumerate(texts)]
    last = fleet.post(4 * HOUR, hermes("scout", LISTINGS[0].replace("easel", "wreck")), "fyi", **DOUBT)
    assert parts(fleet, [*reports, last])


def test_a_doubt_that_says_less_than_a_fixed_report_is_one_more(fleet):
    reports = vitals(fleet, lambda text: hermes("kiln", text))
    last = fleet.post(3 * HOUR, hermes("kiln", "kiln 910 °C | fans 4/4 | door closed"), "fyi", **DOUBT)
    assert parts(fleet, [*reports, last])


def test_narration_that_adds_to_a_fixed_report_stays_with_its_token(fleet):
    reports, at = vitals(fleet), 3 * HOUR + 25 * MINUTE
    run = [fleet.post(at, ODD_VITALS, "fyi", **DOUBT), fleet.post(at + 50, "NO_REPLY", "fyi")]
    assert parts(fleet, reports, run)


def test_a_slight_doubt_in_a_long_card_is_not_settled_by_how_few_of_its_words_are_new(fleet):
    reports = [fleet.post(n * DAY, hermes("round", round_of_checks(it)), "fyi") for n, it in enumerate(ALL_WELL)]
    last = fleet.post(3 * DAY, hermes("round", round_of_checks("Search lags.")), "watch", or_else=["fyi"])
    assert parts(fleet, reports, [last])


def test_a_slight_doubt_with_a_worse_figure_keeps_its_grade(fleet):
    for day, percent in enumerate((41, 42, 43)):
        fleet.post(day * DAY, f"The spool is {percent}% full.", "fyi")
    fleet.post(3 * DAY, "The spool is 44% full.", "watch", or_else=["fyi"])
    fleet.post(4 * DAY, "The spool is 86% full.", "watch", or_else=["fyi"])
    assert [it.grade for it in fleet.audit(5 * DAY).cards[-2:]] == ["fyi", "watch"]


def test_a_ruling_on_healthy_reports_does_not_reach_the_breach_that_is_worded_like_them(fleet, cli):
    def margin(day, percent, grade):
        return fleet.post(day * DAY, hermes("margin", f"🔴 URGENT: margin is at {percent}%"), grade)

    healthy = [margin(day, 20 + day, "fyi") for day in range(3)]
    fleet.save(3 * DAY)
    assert cli("rule", link(healthy[0]), "fyi", now=START + 3 * DAY).exit_code == 0
    breach = margin(3, 96, "act")
    assert parts(fleet, healthy, [breach])
    assert [len(it.cards) for it in fleet.audit(3 * DAY + HOUR).conditions if it.needs_owner] == [1]


@pytest.mark.parametrize("wrap", [str, lambda text: hermes("round", text)])
@pytest.mark.parametrize("healthy_runs", [3, 0])
def test_a_long_doubtful_card_goes_with_the_reports_unless_its_job_is_failing(fleet, wrap, healthy_runs):
    def post(day, news, grade, **doubt):
        return fleet.post(day * DAY, wrap(round_of_checks(news)), grade, **doubt)

    reports = [post(day, news, "fyi") for day, news in enumerate(ALL_WELL[:healthy_runs])]
    faults = [post(3, "Checkout refuses cards.", "act"), post(4, "Cards are refused at checkout.", "act")]
    doubtful = post(5, "Checkout declined some cards.", "fyi", **DOUBT)
    assert parts(fleet, [*reports, doubtful], faults) if reports else parts(fleet, [*faults, doubtful])


def test_faults_in_one_long_layout_are_compared_by_their_deciding_lines(fleet):
    news = (
        "The payment provider refuses our API key, so nobody can pay.",
        "The warehouse disk is full, and the database has stopped writing.",
        "Customers still cannot pay: the API key is rejected by the provider.",
    )
    embedded = []

    def embed(texts):
        embedded.extend(texts)
        return JUDGE.embed(texts)

    for day, text in enumerate(news):
        fleet.post(day * DAY, hermes("round", round_of_checks(text)), "act")
    fleet._readings = {key: replace(reading, line=4) for key, reading in fleet._readings.items()}
    grouped(fleet, embed)
    assert {text.splitlines()[0] for text in embedded} == set(news)


def test_a_schedulers_failure_notices_are_told_apart_by_their_errors(fleet):
    errors = [
        ["Error code: 401 - {'message': 'Missing credentials'}", "Error code: 401 - {'message': 'Bad credentials'}"],
        ["Error code: 400 - {'message': 'Bad request'}"],
        ["HTTP 502: the upstream server is unavailable", "HTTP 503: the upstream server is unavailable"],
        ["[Errno 32] Broken pipe"],
    ]
    notice = "⚠️ Cron 'Nightly stock reconciliation' failed: RuntimeError: {}"
    assert parts(fleet, *([fleet.post(0, notice.format(text), "act") for text in same] for same in errors))


@pytest.mark.parametrize("judge", [reread, regrade])
@pytest.mark.parametrize("wrap", [str, lambda text: hermes("disk", text)])
def test_a_card_changes_sides_with_its_grade_and_every_id_goes_on_resolving(fleet, judge, wrap):
    *healthy, last = (fleet.post(n * DAY, wrap(f"/data is {n + 40}% full"), "fyi") for n in range(4))
    reports = grouped(fleet)[last].condition

    judge(fleet, last, "act")
    assert parts(fleet, healthy, [last])
    fault = grouped(fleet)[last].condition

    judge(fleet, last, "fyi")
    assert parts(fleet, [*healthy, last])
    with fleet.workspace.archive() as archive:
        assert find_condition(archive, reports) == find_condition(archive, fault) is not None


@pytest.mark.parametrize("judge", [reread, regrade])
@pytest.mark.parametrize("first", ["The bank would not let me in.", "The bank would not let me in. HEARTBEAT_OK"])
def test_a_doubt_that_proves_a_fault_takes_no_later_report_along(fleet, judge, first):
    doubtful = fleet.post(0, hermes("ledger", first), "watch", or_else=["fyi"])
    grouped(fleet)
    judge(fleet, doubtful, "act")
    grouped(fleet)
    later = fleet.post(DAY, hermes("ledger", "HEARTBEAT_OK"), "fyi")
    assert parts(fleet, [doubtful], [later])


def narrate(fleet, at, danger):
    return fleet.post(at, "The shared drive shows no uploads since lunch.", "act", or_else=["fyi"], danger=danger)


@pytest.mark.parametrize("danger", [0.4, 0.7])
@pytest.mark.parametrize("pulled_between", [False, True])
def test_narration_that_reads_as_a_fault_goes_with_its_token_and_only_there(fleet, danger, pulled_between):
    leaks = [fleet.post(0, "NO_REPLY", "fyi"), narrate(fleet, HOUR, danger)]
    if pulled_between:
        grouped(fleet)
    leaks += [fleet.post(HOUR + 50, "On to the calendar.", "fyi"), fleet.post(HOUR + 100, "NO_REPLY", "fyi")]
    assert parts(fleet, leaks)
    assert parts(fleet, leaks, [narrate(fleet, 2 * HOUR, danger)])


@pytest.mark.parametrize("danger", [0.4, 0.7])
@pytest.mark.parametrize("news", [reread, regrade, None])
def test_narration_leaves_its_token_once_it_counts_as_a_fault(fleet, danger, news):
    said, token = narrate(fleet, 0, danger), fleet.post(2, "NO_REPLY", "fyi")
    assert parts(fleet, [said, token])
    if news:
        news(fleet, said, "act")
    else:
        fleet.post(4, "One moment, the token was not my last word.", "fyi")
    assert parts(fleet, [said], [token])
    assert news is regrade or fleet.audit(HOUR).cards[0].grade == "act"


def test_a_token_moves_no_card_that_the_owner_called_a_fault(fleet, cli):
    said = narrate(fleet, 0, 0.7)
    fleet.save(1)
    assert cli("rule", link(said), "act", now=START + 1).exit_code == 0
    token = fleet.post(2, "NO_REPLY", "fyi")
    assert parts(fleet, [said], [token])
    assert grouped(fleet)[said].side == "fault"
