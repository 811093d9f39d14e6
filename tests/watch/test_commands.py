"""Our suggested commands reach this home. A command in a card's words stays as it was written."""

import json

import pytest
from click.testing import CliRunner

from audit.cli import main
from audit.model.time import HOUR
from tests.fleet import START

CARD = "The job `forum-audit pull` failed and customers cannot pay."


@pytest.mark.parametrize("as_json", [False, True])
def test_an_alarm_and_a_released_card_keep_their_words(fleet, cli, home, as_json):
    def watch(at):
        fleet.save(at + 1)
        arguments = ["--home", str(home), "watch", "--offline", *["--json"] * as_json]
        said = CliRunner().invoke(main, arguments, obj=lambda: START + at, catch_exceptions=False).stdout
        return json.loads(said)["text"] if as_json else said

    fleet.post(-HOUR, "[shop] [🔴 Down] timeout", "act")
    assert f"`forum-audit --home {home} report`" in watch(0)
    (home / "audit.toml").write_text('[policy]\nquiet_hours = "22:00-08:00"\n')
    assert cli("gate", "--source", "shop", input=CARD, now=START + HOUR).stdout == "[SILENT]\n"
    fleet.post(7 * HOUR, CARD, "act")

    said = watch(8 * HOUR)

    title = CARD.replace("`", "").rstrip(".")
    assert (said.count(title), said.count(CARD), "--home" in said) == (1, 1, False)
