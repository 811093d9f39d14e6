import stat
import tomllib

import pytest
from telethon.types import auth

from audit.sources.account import session, signin
from tests.telegram.signing_in import API_HASH, API_ID, CODE, PHONE


@pytest.fixture(autouse=True)
def _logged_out(telegram):
    """The session file points at the server, so `login` dials nothing else."""
    telegram.revoke()


def typed(*lines):
    return "".join(f"{line}\n" for line in lines)


def settings(home):
    return tomllib.loads((home / "audit.toml").read_text())


def test_login_by_code_preselects_administered_and_bot_chats_and_saves_the_choice(telegram, world, cli, home):
    mine, bot = world.forum("Fleet"), world.private(world.bot("Hermes"))
    world.forum("Neighbours", creator=False)
    world.private(world.person("Fran"))

    result = cli("login", input=typed("+1 (555) 010-0123", "24 680", "", "Europe/Berlin"))

    assert result.exit_code == 0, result.output
    assert "unofficial clients" in result.output
    assert "[ ] Neighbours (forum)" in result.output
    assert "Fran" not in result.output
    assert settings(home) == {"timezone": "Europe/Berlin", "accounts": {"owner": {"chats": [mine.id, bot.id]}}}
    assert telegram.writes == ["auth.SendCode", "auth.SignIn"]
    assert stat.S_IMODE((home / "sessions/owner.session").stat().st_mode) == 0o600
    assert "Hermes: 0 new messages" in cli("pull").output


@pytest.mark.parametrize("how", [(), ("--qr",)])
def test_two_step_verification_allows_a_second_try_and_shows_no_secret(telegram, cli, how):
    telegram.password = "correct horse"
    first_step = () if how else (PHONE, CODE)

    result = cli("login", *how, input=typed(*first_step, "wrong donkey", "correct horse", ""))

    assert result.exit_code == 0, result.output
    assert "That password is wrong" in result.output
    assert "Logged in as Olive Owner" in result.output
    assert not any(secret in result.output for secret in (CODE, "horse", "donkey", API_HASH))


def test_login_by_qr_draws_the_code(cli):
    result = cli("login", "--qr", input=typed(""))
    assert result.exit_code == 0, result.output
    assert "█" in result.output
    assert "tg://" not in result.output


@pytest.fixture
def saved(monkeypatch):
    """The paths that a login was saved to. The test's home has the key from the start, so the file cannot tell."""
    paths, save = [], session.save
    monkeypatch.setattr(session, "save", lambda login, path: (save(login, path), paths.append(path.name)))
    return paths


def test_a_scan_that_lands_during_a_refresh_logs_in(telegram, cli, monkeypatch, saved):
    telegram.tells_of_scan = False
    monkeypatch.setattr(signin, "_QR_SECONDS", 0)
    monkeypatch.setattr(signin, "_QR_CODES", 1)
    assert "Logged in as Olive Owner" in cli("login", "--qr", input=typed("")).output
    assert saved == ["owner.session"]


def test_the_key_is_saved_whatever_fails_once_the_device_is_authorised(telegram, cli, saved):
    telegram.before("auth.SignIn", lambda: telegram.fail("updates.GetState", "FLOOD_WAIT_9000", times=9))
    assert cli("login", input=typed(PHONE, CODE)).exit_code == 1
    assert saved == ["owner.session"]


def test_with_no_code_enter_turns_to_a_qr_code(telegram, cli):
    result = cli("login", input=typed(PHONE, "", ""))
    assert all(words in result.output for words in ("--qr", "█", "Logged in as Olive Owner"))
    assert "auth.SignIn" not in telegram.log


@pytest.mark.parametrize(
    ("how", "where"),
    [
        (auth.SentCodeTypeApp(5), "in your Telegram app"),
        (auth.SentCodeTypeEmailCode("o***@a.example", 5), "by email to o***@a.example"),
        (auth.SentCodeTypeSmsWord(), "was sent by SMS"),
        (auth.SentCodeTypeMissedCall("+44", 5), "last 5 digits"),
    ],
)
def test_login_says_where_the_code_went_and_takes_it(telegram, cli, how, where):
    telegram.sent_code.type = how
    result = cli("login", input=typed(PHONE, "11111", CODE, ""))
    assert all(words in result.output for words in (where, "That code is wrong", "Logged in as Olive Owner"))


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (auth.SentCodePaymentRequired("sms", "hash", "help@a.example", "Code", 7, "USD", 100), "asks for a payment"),
        (auth.SentCode(auth.SentCodeTypeSetUpEmailRequired(), "hash"), "login email"),
    ],
)
def test_where_telegram_sends_no_code_login_asks_for_none(telegram, cli, answer, why):
    telegram.sent_code = answer
    result = cli("login", input=typed(PHONE))
    assert (result.exit_code, why in result.stderr, "login --qr" in result.stderr) == (1, True, True)


def test_mistakes_are_asked_again(world, cli, home):
    _, second, third = (world.forum(title) for title in "ABC")
    answers = ("my phone", "+1555", PHONE, "11111", CODE, "4", "2 - 3", "Berlin", "Europe/Berlin")

    result = cli("login", input=typed(*answers))

    assert result.output.count("not a phone number") == 2
    assert "from 1 to 3" in result.output
    assert "Did you mean 'Europe/Berlin'" in result.output
    assert settings(home)["accounts"]["owner"]["chats"] == [second.id, third.id]


@pytest.mark.parametrize(
    ("answers", "error", "expected"),
    [
        ((PHONE, "1", "2", "3"), None, "That code is wrong. Run `forum-audit login`"),
        (("123456:AAHdqTcvCH1vGWJxfSeofSAs0K5PALDsaw",), None, "bot's token"),
        ((PHONE, CODE), "PHONE_CODE_EXPIRED", "has expired"),
        ((PHONE, CODE), "FLOOD_WAIT_7200", "flood wait of 2 h"),
    ],
)
def test_a_failed_login_names_the_cause(telegram, cli, home, answers, error, expected):
    if error:
        telegram.fail("auth.SignIn", error)
    result = cli("login", input=typed(*answers))
    assert result.exit_code == 1
    assert expected in result.stderr
    assert not (home / "audit.toml").exists()


@pytest.mark.parametrize("save", ["y", "n"])
def test_a_typed_api_id_and_hash_are_saved_only_if_the_owner_agrees(cli, home, save):
    (home / ".env").write_text("# mine\nOTHER=1")

    result = cli("login", input=typed("twelve", API_ID, API_HASH, PHONE, CODE, save, ""))

    assert result.exit_code == 0, result.output
    assert "my.telegram.org" in result.output
    assert API_HASH not in result.output
    saved = f"\nTELEGRAM_API_ID={API_ID}\nTELEGRAM_API_HASH={API_HASH}\n" if save == "y" else ""
    assert (home / ".env").read_text() == f"# mine\nOTHER=1{saved}"
    assert stat.S_IMODE((home / ".env").stat().st_mode) == 0o600


def test_a_wrong_api_hash_is_named_and_not_saved(cli, home):
    (home / ".env").unlink()
    result = cli("login", input=typed(API_ID, "f" * 32, PHONE))
    assert "does not accept this API id and hash" in result.stderr
    assert not (home / ".env").exists()


def test_login_again_only_changes_the_choice_of_that_account(telegram, world, cli, home):
    telegram.user = world.owner
    telegram.log_in(home, "work")
    first, second = world.forum("A"), world.forum("B")
    (home / "audit.toml").write_text(f"[accounts.owner]\nchats = [{first.id}]\n[accounts.work]\nchats = ['B']\n")

    assert cli("--account", "work", "login", input=typed("", "")).exit_code == 0

    assert settings(home)["accounts"] == {"owner": {"chats": [first.id]}, "work": {"chats": [second.id]}}
    assert telegram.writes == []


def test_logout_revokes_the_login_and_deletes_it(telegram, world, cli, home):
    telegram.user = world.owner
    assert "Logged out" in cli("logout").output
    assert telegram.user is None
    assert not (home / "sessions/owner.session").exists()
    assert "Not logged in" in cli("logout").output


def test_logout_deletes_a_login_that_was_already_revoked(cli, home):
    assert cli("logout").exit_code == 0
    assert not (home / "sessions/owner.session").exists()


def test_logout_keeps_a_login_that_could_not_be_revoked(telegram, world, cli, home):
    telegram.user = world.owner
    telegram.fail("auth.LogOut", "FLOOD_WAIT_9000")
    assert cli("logout").exit_code == 1
    assert (home / "sessions/owner.session").exists()


@pytest.mark.parametrize(("answers", "judge"), [(("y", "1"), "embedded"), (("n",), None), (("y",), None)])
def test_login_ends_by_offering_a_judge_and_succeeds_whatever_is_answered(cli, home, monkeypatch, answers, judge):
    monkeypatch.setattr("audit.cli.judge._at_a_terminal", lambda: True)
    monkeypatch.setenv("PATH", "")  # no LLM of this machine is found

    result = cli("login", input=typed(PHONE, CODE, "", *answers))

    assert (result.exit_code, "See the choices?" in result.output, settings(home).get("judge")) == (0, True, judge)
    assert "Next, run" in result.output
