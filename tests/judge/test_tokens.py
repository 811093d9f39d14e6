import pytest

from audit.judge import numbers
from audit.judge.cache import ModelCache
from audit.judge.tokens import WINDOW, Tokenizer, plain
from audit.progress import Progress


@pytest.fixture(scope="module")
def tokenizer():
    return Tokenizer(ModelCache(None, Progress()).vocabulary())


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("disk at 81%", [(None, 81)]),
        ("zu 99,5 % belegt", [(None, 99.5)]),
        ("1,204.5 or 1.204,5", [(1204.5, None), (1204.5, None)]),
        ("0.125 s", [(0.125, None)]),
        ("3 of 12 failed", [(3, 25), (12, None)]),
        ("500 gb of 2 tb", [(500, 25), (2, None)]),
        ("0/0 sent", [(0, None), (0, None)]),
        ("磁盘使用率97%", [(None, 97)]),
        ("web-03 and db2 at 10:00", []),
    ],
)
def test_numbers_are_read_as_people_write_them(line, expected):
    assert [(number.amount, number.percent) for number in numbers.find(line)] == expected


def test_repeats_that_differ_in_times_ids_and_capitals_look_the_same():
    first = plain("**Run** 3fa9c21b FAILED at 2026-03-01T04:00:12Z on 10.0.0.7")
    assert first == plain("Run 77e0d1aa failed at 2026-04-17T23:59:01Z on 10.2.0.19")


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("synced 1,204 rows in 35 s", "synced 2,871 rows in 44 s", True),
        ("disk at 81.5%", "disk at 83%", True),
        ("disk at 81%", "disk at 98%", False),
        ("1,204 of 1,204 sent", "1,004 of 1,204 sent", False),
        ("http 401", "http 429", False),
        ("0 failed", "1 failed", False),
        ("lost 0.02 btc", "lost 0 btc", False),
    ],
)
def test_numbers_of_one_size_are_one_input(tokenizer, one, other, same):
    assert (tokenizer.lines(one) == tokenizer.lines(other)) is same


def test_rounding_keeps_a_percentage_on_its_side_of_every_step():
    for tenths in range(1100):
        (before,) = numbers.find(line := f"{tenths / 10}%")
        (after,) = numbers.find(numbers.rounded(line).text)
        assert after.size() == before.size()


def test_ids_are_those_of_the_base_models_own_tokenizer(tokenizer):
    assert tokenizer.ids("Hello world!", 128).tolist() == [0, 35378, 8999, 38, 2]


def test_only_a_numbers_own_pieces_carry_its_size(tokenizer):
    (window,) = tokenizer.windows(tokenizer.lines("disk 99% full"))
    assert window.marks[:, 1:].any(axis=1).tolist() == [False, False, True, False, False]


def test_a_long_card_is_cut_between_lines_and_keeps_its_line_numbers(tokenizer):
    windows = list(tokenizer.windows(tokenizer.lines("\n\n".join(["the service answered in time"] * 200))))
    lines = [sorted(set(window.lines.tolist()) - {-1}) for window in windows]
    assert len(windows) > 1
    assert [line for some in lines for line in some] == list(range(0, 400, 2))


def test_an_overlong_line_is_read_to_its_last_word(tokenizer):
    windows = list(tokenizer.windows(tokenizer.lines("word " * 1000 + "end")))
    assert max(len(window.ids) for window in windows) == WINDOW + 2
    assert windows[-1].ids[-3:].tolist() == tokenizer.ids("word end", 128)[1:].tolist()
