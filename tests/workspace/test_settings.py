import json

import pytest

from audit.errors import AuditError
from audit.home.config import Config, load_config, save_choice
from audit.home.policy_file import load_policy
from audit.home.workspace import Workspace, find_home
from audit.measures.coverage import idle_names
from tests.fleet import START


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('timzone = "UTC"', "Did you mean 'timezone'"),
        ("[thresholds]\nburst_card = 3", "Did you mean 'burst_cards'"),
        ('[thresholds]\nburst_cards = "3"', "`thresholds.burst_cards` must be a whole number"),
        ("[thresholds]\nwindow_days = -1", "must be between"),
        ("markers = 3", "must be a table"),
        ("timezone = “UTC”", "straight quotes"),
        ('[accounts.owner]\njudge = "deep"', r"under \[accounts.owner\], but belongs at the top"),
        ('[accounts]\njudge = "deep"', "belongs at the top"),
        ('[bot]\nagents = ["@helper"]', "belongs at the top"),
        ("[llm]\nsleep_from_hour = 23", r"belongs under \[thresholds\]"),
        ("reminder_hours = [1]", r"stands at the top, but belongs under \[thresholds\] or under \[policy\]"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, message):
    (tmp_path / "audit.toml").write_text(text)

    with pytest.raises(AuditError, match=message):
        load_config(tmp_path / "audit.toml")


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ('[owners]\nZoë = ["Zoë’s shop"]', 'as in `"Zoë"`'),
        ('[owners]\r\n  Mary Ann = ["Shop"]\r\n', 'as in `"Mary Ann"`'),
        ("[accounts.émile]", 'as in `"émile"`'),
        (r'model_dir = "C:\Users\Zoë’s\models"', "single quotes"),
        (r'model_dir = "C:\models"', "single quotes"),
        (r'model_dir = "D:\tools\"', "single quotes"),
        (r'model_dir = "D:\tools\new"', r"\t is a tab"),
        (r'model_dir = "models\base"', "single quotes"),
        (r'llm.command = ["tools\run.exe"]', "single quotes"),
        (r'llm.command = ["python", "--file=D:\tools\run.py"]', "single quotes"),
        ('judge = "deep"\njudge = "embedded"', "only once"),
        ("[owners]\n[owners]", "only once"),
        ("judge = deep", 'look like `key = "text"`'),
        ('agents = ["a",\n', 'look like `key = "text"`'),
    ],
)
def test_a_slip_in_toml_gets_the_hint_that_mends_it(tmp_path, text, hint):
    (tmp_path / "audit.toml").write_text(text)

    with pytest.raises(AuditError) as refusal:
        load_config(tmp_path / "audit.toml")

    assert hint in str(refusal.value)
    assert "straight quotes" not in str(refusal.value)


def test_an_owner_named_like_a_setting_is_kept_and_pointed_out(cli, fleet, home):
    fleet.post(0, "Backup finished", "fyi")
    fleet.save()
    (home / "audit.toml").write_text('[owners]\nagents = ["Fleet/Ops"]')

    result = cli("volume", "--offline", "--owner", "agents")

    assert result.exit_code == 0
    assert "`agents` stands under [owners], but belongs at the top" in result.stderr


def test_what_the_hints_ask_for_is_read(tmp_path):
    lines = [r"model_dir = 'D:\tools'", "[owners]", '"Zoë" = 1', "Agents = 2", "hermes = 3", "[accounts.judge]"]
    (tmp_path / "audit.toml").write_text("\n".join(lines))

    config = load_config(tmp_path / "audit.toml")

    assert config.model_dir == r"D:\tools"
    assert [*config.owners, *config.accounts] == ["Zoë", "Agents", "hermes", "judge"]


def test_settings_saved_by_notepad_are_read_and_survive_a_login(tmp_path):
    path = tmp_path / "audit.toml"
    path.write_bytes('# mine\r\nagents = "Zoë"\r\n[llm]\r\nmax_calls = 5\r\n'.encode("utf-8-sig"))
    assert load_config(path).agents == ("Zoë",)

    save_choice(path, "work", [-1001], "Asia/Tokyo")

    config = load_config(path)
    assert (config.timezone, config.accounts["work"].chats, config.llm.max_calls) == ("Asia/Tokyo", (-1001,), 5)
    assert "# mine" in path.read_text()
    assert load_config(tmp_path / "absent.toml") == Config()


def test_where_the_home_is(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)
    assert find_home() == tmp_path / "data" / "forum-audit"
    Workspace(tmp_path / "last").remember_home()
    assert find_home() == tmp_path / "last"
    (tmp_path / "sessions").mkdir()
    assert find_home() == tmp_path
    monkeypatch.setenv("FORUM_AUDIT_HOME", str(tmp_path / "named"))
    assert find_home() == tmp_path / "named"
    assert find_home(tmp_path / "given") == tmp_path / "given"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("report", "--room", "Mony"), "Did you mean 'Money'"),
        (("report", "--chat", "Flet"), "Did you mean 'Fleet'"),
        (("report", "--tz", "Europe/Berln"), "Did you mean 'Europe/Berlin'"),
        (("report", "--since", "2026-12", "--until", "2026-11"), "earlier --since"),
        (("--account", "../other", "report"), "cannot name an account"),
        (("reprot",), "Did you mean 'report'"),
    ],
)
def test_a_mistyped_argument_is_a_usage_error_with_the_fix(fleet, cli, arguments, message):
    fleet.save()

    result = cli(*arguments)

    assert (result.exit_code, message in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ('agents = ["Clinet", "other bot", 10]', "'Clinet' under `agents`"),
        ('agents = ["Clinet"]', "Did you mean 'Client'?"),
        ('[accounts.onwer]\nchats = ["Fleet"]', "[accounts.onwer]"),
    ],
)
def test_coverage_tells_of_a_name_that_fits_nothing(fleet, cli, workspace, settings, said):
    fleet.save(60)
    workspace.config_path.write_text(settings)

    coverage = json.loads(cli("report", "--offline", "--json", now=START + 60).stdout)["coverage"]

    [note] = (it for it in coverage["notes"] if "audit.toml" in it)
    assert (said in note, coverage["gaps"]) == (True, [])


def test_a_name_that_belongs_to_another_login_is_not_idle(fleet, home, workspace):
    fleet.save()
    workspace.config_path.write_text('agents = ["Client"]\n[accounts.owner]\nchats = ["Ops"]')

    with (other := Workspace(home, "robin")).archive() as archive:
        assert list(idle_names(other, archive)) == []


@pytest.mark.parametrize("key", ["timezone", "worse_factor"])
def test_a_policy_file_is_not_told_where_audit_toml_keeps_a_setting(tmp_path, key):
    (tmp_path / "policy.toml").write_text(f"{key} = 2")

    with pytest.raises(AuditError, match=f"`{key}` is not a setting"):
        load_policy(tmp_path / "policy.toml")


def test_a_path_with_its_backslashes_and_a_prompt_of_several_lines_are_taken(tmp_path):
    lines = (r"model_dir = 'D:\tools\new'", r'llm.command = ["D:\\tools\\run.exe", "Rules:\n\tBe brief."]')
    (tmp_path / "audit.toml").write_text("\n".join(lines))

    config = load_config(tmp_path / "audit.toml")

    assert (config.model_dir, *config.llm.command) == (r"D:\tools\new", r"D:\tools\run.exe", "Rules:\n\tBe brief.")
