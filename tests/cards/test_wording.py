import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.cards.wording import state_slots, word, written_figure

TEMPLATES = {
    "Disk at 91.5% on web-01": "Disk at ‹n›% on web-01",
    "Started 2026-11-03T04:05:06Z, due Friday 3 Nov at 4:30 pm": "Started ‹time›, due ‹time› ‹time› at ‹time›",
    "Archive vm/101/2026-11-03T04:05:06Z": "Archive vm/101/‹time›",
    "03.10.2026 09:15": "‹time› ‹time›",
    "Down for 2h 5m, last seen 3 days ago": "Down for ‹span›, last seen ‹span› ago",
    "Failed 4 time(s), attempt 3, 5th run (x2)": "Failed ‹count› time(s), attempt ‹count›, ‹count› run (x‹count›)",
    "Erinnerung Nr. 16": "Erinnerung Nr. ‹count›",
    "Build #412 at 9f3c2ab, ticket OPS-1234, v2.14.1": "Build #‹id› at ‹id›, ticket ‹id›, ‹id›",
    "Task 123e4567-e89b-12d3-a456-426614174000 req_8f3a21c9d0": "Task ‹id› req_‹id›",
    "Pod cart-7d9f8b6c54-x2k9p": "Pod cart‹id›",
    "Pod cart-bqzxkwlmnp-tvwxz": "Pod cart‹id›",
    "Charge ch_3Nq8LkAxTbWz from a4:5e:60:c1:9b:02": "Charge ch_‹id› from ‹id›",
    "Rate 2e-05, eta 4h52m": "Rate ‹n›e-‹n›, eta ‹n›h‹n›m",
    "203.0.113.9 has been banned": "‹id› has been banned",
    "Banned 203.0.113.9": "Banned ‹id›",
    "See https://ci.example/runs/8841?tab=2": "See https://ci.example/runs/‹id›",
    "Выручка 5 400 ₽": "Выручка ‹n› ₽",
    "Query returned 120 rows": "Query returned ‹n› rows",
    "Living room 21 °C": "Living room ‹n› °C",
    "Saldo Rp4200": "Saldo Rp‹n›",
    "Typed ‹n› by hand": "Typed <n› by hand",
}
NAMES = [
    "5xx on host:9091",
    "Te1/1/2 is flapping",
    "Node ip-10-0-7-31",
    "192.0.2.14:443 refused",
    "HTTP 502, exit code 137",
    "Pump 2 and Kühlraum 1",
    "Silo 2: low",
    "Касса №3, склад-2",
    "3号机",
    "0 failed",
]


@pytest.mark.parametrize(("body", "template"), TEMPLATES.items())
def test_what_varies_is_masked(body, template):
    assert word(body).template == template


@pytest.mark.parametrize("body", NAMES)
def test_numbers_that_name_something_stay(body):
    assert word(body) == (body, [], None)


@pytest.mark.parametrize(
    ("written", "value"),
    [("1,840", 1840), ("1.840,5", 1840.5), ("8,8", 8.8), ("5 400", 5400), ("5\u202f400,5", 5400.5), ("-3.5", -3.5)],
)
def test_figures_are_read_as_people_write_them(written, value):
    assert word(f"It is {written} now").figures == [value]


def test_bodies_of_one_shape_keep_their_own_digits():
    assert word("web-01 lost 0 of 7") == ("web-01 lost 0 of ‹n›", [7], None)
    assert word("web-02 lost 3 of 9") == ("web-02 lost ‹n› of ‹n›", [3, 9], None)


def test_elapsed_time_and_counters_are_not_state():
    body = "Occurrence 12: 0 sent, stuck for 2h 30m with $1,840 unpaid and 93% used"
    template, figures, occurrence = word(body)
    assert (figures, occurrence) == ([12, 9000, 1840, 93], 12)
    assert [written_figure(body, slot) for slot in state_slots(template)] == ["$1,840", "93%"]


@given(
    st.lists(st.sampled_from([*"0159.,:-/#x%'‹ \n\u00a0٣", "for ", "h", "th", "web", "000", "http://"])).map("".join)
)
def test_every_numeric_slot_has_one_figure(body):
    template, figures, _ = word(body)
    assert len(figures) == sum(map(template.count, ("‹n›", "‹span›", "‹count›")))
    assert all(written_figure(body, slot) in body for slot in range(len(figures)))
