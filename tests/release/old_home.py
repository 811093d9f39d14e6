"""The home that the release wrote, and the command line that is run on it."""

import json
import shutil
from pathlib import Path

from click.testing import CliRunner

from audit.cli import main

FIXTURES = Path(__file__).parent / "fixtures"
MINUTE, HOUR, DAY = 60, 3600, 86400
START = 1_793_534_400  # 2026-11-01 12:00 UTC
NOW = START + 6 * DAY  # the last tick of the release's watch
OUTAGE = "[shop] [🔴 Down] The production shop is down and customers cannot pay"


def frozen(name):
    return json.loads((FIXTURES / name).read_text("utf-8"))


def run(home, *args, now=NOW, input=None, exits=(0, 3)):
    """The JSON that a command prints. Status 3 is a result with gaps."""
    arguments = ["--home", str(home), *map(str, args), "--json"]
    result = CliRunner().invoke(main, arguments, input=input, obj=lambda: now, catch_exceptions=False)
    assert result.exit_code in exits, f"{args}: {result.output}"
    return json.loads(result.stdout)


def restore(home):
    shutil.copytree(FIXTURES / "home", home)
    use_installed_model(home)
    return home


def use_installed_model(home):
    """The fixture names a model folder, but holds no model."""
    settings = home / "audit.toml"
    settings.write_text(settings.read_text().replace('model_dir = "model"\n', ""))
