import pytest

from audit.text.phrases import share


@pytest.mark.parametrize(
    ("part", "whole", "written"),
    [
        (0, 0, "n/a"),
        (0, 1000, "0%"),
        (1, 100_000, "0.001%"),
        (4, 1000, "0.4%"),
        (5, 1000, "0.5%"),
        (6, 1000, "1%"),
        (2, 3, "67%"),
        (994, 1000, "99%"),
        (995, 1000, "99.5%"),
        (996, 1000, "99.6%"),
        (99_999, 100_000, "99.999%"),
        (0.07, 0.07, "100%"),
    ],
)
def test_a_share_says_all_or_none_only_if_it_is(part, whole, written):
    assert share(part, whole) == written
