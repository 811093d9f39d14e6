from base64 import b64encode
from urllib.parse import quote

import pytest

from audit.home.workspace import Workspace
from audit.sources.account import proxy
from tests.account.proxies import mtproto, tunnel

PASSWORD = "s3/cr@t#word"
KEY = bytes.fromhex("ee" + "fbef" * 7 + "01")  # it begins like another kind of secret, and has a + in base64


@pytest.fixture
def through(home, world, cli):
    """Run a command with this proxy in `.env`."""
    world.forum("Fleet").post(world.bot("Hermes"), "Backup failed")

    def run(setting, *command):
        with (home / ".env").open("a") as env:
            env.write(f"TELEGRAM_PROXY={setting}\n")
        return cli(*command or ["pull"], now=world.now + 1)

    return run


@pytest.mark.parametrize(
    ("scheme", "setting"),
    [
        ("socks5", f"socks5://olive:{PASSWORD}@127.0.0.1:PORT"),
        ("socks5", f"https://t.me/socks?server=127.0.0.1&port=PORT&user=olive&pass={quote(PASSWORD)}"),
        ("http", f"HTTP://olive:{quote(PASSWORD, safe='')}@127.0.0.1:PORT/"),
    ],
)
def test_a_pull_goes_through_a_tunnel(through, scheme, setting):
    with tunnel(scheme, "olive", PASSWORD) as (port, clients):
        assert "Fleet: 1 new message" in through(setting.replace("PORT", str(port))).output
    assert len(clients) == 1


def test_a_pull_goes_through_an_mtproto_proxy(through, telegram):
    with mtproto(KEY, telegram.port) as (port, clients):
        assert "Fleet: 1 new message" in through(f"tg://proxy?server=127.0.0.1&port={port}&secret={KEY.hex()}").output
    assert len(clients) == 1


@pytest.mark.parametrize("written", [KEY.hex().upper(), f"dd{KEY.hex()}", b64encode(b"\xdd" + KEY).decode()])
def test_an_mtproto_secret_is_read_in_each_spelling(tmp_path, monkeypatch, written):
    monkeypatch.setenv("TELEGRAM_PROXY", f"t.me/proxy?server=127.0.0.1&port=443&secret={written}")
    assert proxy.load(Workspace(tmp_path)).secret == f"dd{KEY.hex()}"


@pytest.mark.parametrize("scheme", ["socks5", "http"])
def test_a_refused_password_is_explained_and_not_shown(through, telegram, scheme):
    with tunnel(scheme, "olive", "another") as (port, _):
        result = through(f"{scheme}://olive:{PASSWORD}@127.0.0.1:{port}")
    assert f"through the {scheme.upper()} proxy at 127.0.0.1:{port}: the proxy refused" in result.stderr
    assert (result.exit_code, "cr@t" in result.output, telegram.log) == (1, False, [])


def test_a_wrong_mtproto_secret_is_a_bounded_wait(through, telegram, home):
    (home / "audit.toml").write_text("[thresholds]\nconnect_seconds = 3\n")
    with mtproto(bytes(16), telegram.port) as (port, _):
        result = through(f"tg://proxy?server=127.0.0.1&port={port}&secret={KEY.hex()}")
    assert f"through the MTProto proxy at 127.0.0.1:{port}: no answer" in result.stderr
    assert (KEY.hex() in result.output, telegram.log) == (False, [])


@pytest.mark.parametrize(
    ("setting", "why"),
    [
        ("olive:hunter2@127.0.0.1:1080", "not the address of a proxy"),
        ("socks5://olive:hunter2@127.0.0.1", "not the address of a proxy"),
        ("socks5://olive:hunter2@127.0.0.1:99999", "not the address of a proxy"),
        ("socks5://olive:hunter2@127..1:1080", "not the address of a proxy"),
        ("tg://proxy?server=127.0.0.1&port=443&secret=hunter2", "missing or incomplete"),
        (f"tg://proxy?server=127.0.0.1&port=443&secret=ee{KEY.hex()}{b'a.example'.hex()}", "poses as a web site"),
    ],
)
def test_a_bad_setting_is_explained_unquoted_and_never_bypassed(through, telegram, setting, why):
    result = through(setting)
    assert (result.exit_code, why in result.stderr, telegram.log) == (1, True, [])
    assert "hunter2" not in result.output
    assert KEY.hex() not in result.output


def test_doctor_names_the_proxy_without_its_password(through):
    output = through(f"socks5://olive:{PASSWORD}@127.0.0.1:1080", "doctor", "--offline", "--json").output
    assert "the SOCKS5 proxy at 127.0.0.1:1080" in output
    assert "cr@t" not in output
