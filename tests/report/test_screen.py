"""What an owner reads at 80 columns."""

import re

import pytest
from rich.cells import cell_len

from audit.render.page import Entry, Facts, Page, Section
from audit.render.terminal import print_page
from audit.render.wrap import wrapped

COMMAND = "`forum-audit rule 3f9a1c2e --fixed`"
FAR_COMMAND = f"`forum-audit --home /srv/{'archive/' * 8} rule 3f9a1c2e --fixed`"
CHINESE = "备份 job 没有完成，磁盘已经写满，请先清理旧的日志文件，然后重新运行一次。" * 3


@pytest.fixture
def drawn(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")

    def draw(*blocks):
        print_page(Page("", [], [Section("", blocks)]))
        return capsys.readouterr().out.strip("\n").splitlines()

    return draw


@pytest.mark.parametrize("whole", [COMMAND, FAR_COMMAND, "id 3f9a1c2e", "https://t.me/c/1234567890/2/101"])
def test_what_is_to_be_pasted_stays_on_one_row(drawn, whole):
    for words in range(20):
        text = f"{'then ' * words}{whole}."
        rows = drawn(text, Entry("Down", step=text), Facts({"Next": text}))

        assert sum(whole in row for row in rows) == 3


def test_no_row_starts_with_the_dot_between_facts(drawn):
    for length in range(60, 77):
        assert not any(row.startswith("  ·") for row in drawn(Entry("Down", facts=f"{'x' * length} · unread")))


@pytest.mark.parametrize("width", range(20, 82, 3))
def test_chinese_fills_its_rows_and_none_starts_with_a_stop(width):
    *full, last = rows = wrapped(CHINESE, width)

    assert "".join(rows).replace(" ", "") == CHINESE.replace(" ", "")
    assert all(width - 5 <= cell_len(row) <= width for row in full)
    assert cell_len(last) <= width
    assert not any(re.match("[，。]", row) for row in rows)


@pytest.mark.parametrize("text", [CHINESE, "word " * 60, "x" * 300, FAR_COMMAND * 3])
def test_a_text_that_is_cut_short_fits_and_says_so(text):
    rows = wrapped(text, 40, most=2)

    assert (len(rows), max(map(cell_len, rows)) <= 40, rows[-1][-1]) == (2, True, "…")
