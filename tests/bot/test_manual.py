"""The manual's transcript is what the bot sends."""

import re
from pathlib import Path

from audit.home.config import load_config
from audit.model.time import HOUR
from tests.fleet import hermes

PAGE = Path(__file__).parents[2] / "docs/bot.md"
ID = re.compile(r"(?<=id )\w{8}")


def test_the_transcript_in_the_manual(fleet, bot):
    def disk(percent):
        return hermes("db-1", f"Disk is {percent}% full and writes fail.")

    fleet.post(3 * HOUR, disk(91), "act")
    (card,) = bot(3 * HOUR)
    shown = [str(card)]
    fleet.post(4 * HOUR, disk(93), "act")
    shown += map(str, bot(4 * HOUR + 120))

    documented = re.search(r"```text\n(.*?)\n```", PAGE.read_text(), re.DOTALL)[1]
    assert ID.sub("", "\n\n".join(shown)) == ID.sub("", documented)


def test_the_settings_in_the_manual(tmp_path):
    (tmp_path / "audit.toml").write_text(re.search(r"```toml\n(.*?)```", PAGE.read_text(), re.DOTALL)[1])

    assert list(load_config(tmp_path / "audit.toml").bot.agents) == ["ops", "books"]
