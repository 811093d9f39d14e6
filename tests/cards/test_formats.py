import pytest

from audit.cards import formats, read_notices
from audit.cards.formats import silence
from tests.fleet import hermes


def labelled(name="DiskLow", severity="critical", **labels):
    pairs = "".join(
        f" - {key} = {value}\n" for key, value in {"alertname": name, "severity": severity, **labels}.items()
    )
    return f"Labels:\n{pairs}Annotations:\n - summary = Disk is nearly full\nSource: http://prom.example/graph\n"


def zabbix(headline, host="db-01", problem=71):
    return f"{headline}\nHost: {host}\nSeverity: High\nOriginal problem ID: {problem}"


def identity(text):
    (notice,) = read_notices(text)
    return notice.format, notice.job_id or notice.job, notice.subject


# Format: a firing card, its recovery, and a card about something else.
ALERTS = {
    "alertmanager": (
        "Alerts Firing:\n" + labelled(pod="cart-7d9f8b6c54-x2k9p"),
        "Alerts Resolved:\n" + labelled(pod="cart-7d9f8b6c54-bq4zt", severity="warning"),
        "Alerts Firing:\n" + labelled(pod="search-7d9f8b6c54-x2k9p"),
    ),
    "grafana": (
        "**Firing**\n\nValue: B=93\n" + labelled(mountpoint="/"),
        "**Resolved**\n\nValue: [no value]\n" + labelled(mountpoint="/"),
        "**Firing**\n\nValue: B=93\n" + labelled(mountpoint="/var"),
    ),
    "uptime-kuma": ("[Shop] [🔴 Down] timeout", "[Shop] [✅ Up] 200 - OK", "[Shop staging] [🔴 Down] timeout"),
    "zabbix": (
        zabbix("Problem: Load is 9.1"),
        zabbix("Resolved in 4m 2s: Load is 8.7", problem=72),
        zabbix("Problem: Load is 9.1", host="db-02"),
    ),
    "netdata": (
        "🔴 nas is critical - disk space usage\ndisk_space._home\nUsed = 98%",
        "✅ nas recovered - disk space usage\ndisk_space._home\nUsed",
        "⚠️ nas needs attention - disk space usage\ndisk_space._srv\nUsed = 85%",
    ),
    "healthchecks": (
        "🔴 The check db-dump is DOWN.\nLast Ping: Success",
        "🟢 The check db-dump is now UP.\n\nThe following checks are still down:\n• media",
        "🔴 The check media is DOWN.",
    ),
    "gatus": (
        "⛑ Gatus\nAn alert for core/auth has been triggered:\n✅ - [CONNECTED]",
        "⛑ Gatus\nAn alert for core/auth has been resolved:",
        "⛑ Gatus\nAn alert for core/search has been triggered:",
    ),
}


@pytest.mark.parametrize("format", ALERTS)
def test_a_recovery_shares_its_alerts_identity_and_another_subject_does_not(format):
    firing, recovery, other = ALERTS[format]
    assert identity(firing)[0] == format
    assert identity(firing) == identity(recovery) != identity(other)
    assert [read_notices(text)[0].status for text in ALERTS[format]] == ["firing", "resolved", "firing"]


def test_a_batch_is_one_notice_for_each_alert():
    text = f"Alerts Firing:\n{labelled(instance='a')}{labelled(instance='b')}Alerts Resolved:\n{labelled(instance='c')}"
    assert [(it.subject, it.status, it.claimed) for it in read_notices(text)] == [
        ("DiskLow instance=a", "firing", "critical"),
        ("DiskLow instance=b", "firing", "critical"),
        ("DiskLow instance=c", "resolved", "routine"),
    ]


@pytest.mark.parametrize(
    ("text", "job", "status"),
    [
        ("[FIRING:2] HighErrorRate (prod edge-1)", "HighErrorRate", "firing"),
        ("[RESOLVED] Watchdog\nIt works.", "Watchdog", "resolved"),
        ("[FIRING:1] Memory is nearly exhausted", "", "firing"),
        ("⚠️ Cron 'feed' failed: provider timeout. Try later.", "feed", "failed"),
        ('Cron job "digest" failed 3 times\nLast error: 401', "digest", "failed"),
        ("vzdump backup status (pve1): backup failed\nDetails", "vzdump on pve1", "failed"),
        ("vzdump backup status (pve1): backup successful\nDetails", "vzdump on pve1", None),
        ("Watchtower updates on dock1\n9 Scanned, 1 Updated, 0 Failed", "Watchtower updates on dock1", None),
        ("❌ Binance: Exiting SOL/USDT (#12)\nProfit: -1.2%", "trades", None),
        ("❌ Build #7 of acme/shop failure.\n\n📝 Commit by ana on main:\nTidy", "acme/shop main", "failed"),
    ],
)
def test_job_and_status(text, job, status):
    (notice,) = read_notices(text)
    assert (notice.job, notice.status) == (job, status)


def test_wrappers_footers_and_commit_messages_are_not_the_body():
    assert read_notices(hermes("digest", "Four new mails."))[0].body == "Four new mails."
    assert "media" not in read_notices(ALERTS["healthchecks"][1])[0].body
    build = "✅ Build #8 of acme/shop success.\n\n📝 Commit by ana on main:\nFix the outage"
    assert "outage" not in read_notices(build)[0].body


def test_an_unknown_bot_is_read_all_the_same():
    (notice,) = read_notices("Problem: the printer is out of paper")
    assert (notice.format, notice.body) == (None, "Problem: the printer is out of paper")


@pytest.mark.parametrize(
    ("text", "progress"),
    [
        ('💻 terminal: "grep CRITICAL app.log"\n🔍 web_search... (×2)', True),
        ("⏳ Working — 3 min — iteration 4/90, terminal", True),
        ("💾 Memory usage is at 97%", False),
        ("⚠️ Command Approval Required", False),
        ("✍️ Writing notes/outage.md\n💻 Running make test", True),
        ("🔋 Running on battery, 9 minutes left", False),
        ("🛑 Writing to the ledger is refused", False),
        ('⛔ error: "disk full"', False),
        ("💾 Memory updated", True),
        ("💾 Memory exhausted, the worker was killed", False),
        ("💾 Memory\nUsed: 99%", False),
        ("⏳ Queued for the next turn (2 min). I will answer then.", True),
        ("⏳ Queued for 3 days: 400 unpaid orders", False),
        ("⏳ Retrying in 2.5s (attempt 1/3)...", True),
        ("⏳ Retrying in 6 h: the bank refused the payroll", False),
        ("⏳ Gateway is restarting and is not accepting new work.", True),
        ("⏳ Gateway is down, and no card payment goes through", False),
        ("⏳ Working capital will not cover Friday's payroll", False),
    ],
)
def test_progress_bubbles(text, progress):
    assert formats.is_progress(text) == progress


@pytest.mark.parametrize(
    ("text", "leak"),
    [("Replying [SILENT].", True), ("[NO_NEW_TENDERS]", True), ("BACKUP_FAILED", False), ("The fan is silent.", False)],
)
def test_silence_tokens(text, leak):
    assert silence.holds_token(text) == leak


@pytest.mark.parametrize(
    ("text", "subject", "status"),
    [
        ('Automation "Tides" failed 2 times\nCheck automation history for details.', None, "failed"),
        ('Automation "Tides" recovered\nThe latest run completed successfully.', None, "resolved"),
        ('Automation "Tides" delivery failed\nCause: timeout', "delivery", "failed"),
        ('Automation "Tides" skipped 3 times\nSkip reason: disabled', "skipped runs", "failed"),
        ('⚠️ Automation "Tides" was auto-disabled after 10 consecutive run failures.', "auto-disabled", "disabled"),
        ('⚠️ Automation "Tides" was auto-disabled after 3 consecutive schedule errors.', "auto-disabled", "disabled"),
    ],
)
def test_openclaws_notices(text, subject, status):
    (notice,) = read_notices(text)
    assert (notice.format, notice.job, notice.subject, notice.status) == ("openclaw", "Tides", subject, status)


@pytest.mark.parametrize(
    ("text", "restart"),
    [
        ("Gateway restart ok", True),
        ("Gateway restart update ok (npm)", True),
        ("Gateway restart error", False),
        ('GatewayRestart:\n{"kind": "update", "status": "ok"}', True),
        ('GatewayRestart:\n{\n "kind": "update",\n "status": "error"\n}', False),
        ("⚠️ Gateway restarting — your task will be interrupted.", True),
        ("♻ Gateway restarted successfully.", True),
        ("⚠️ Gateway restart failed: the port is in use", False),
        ("Gateway restart required (config.patch)", False),
    ],
)
def test_only_a_restart_that_went_well_is_chatter(text, restart):
    assert formats.is_restart(text) == restart


@pytest.mark.parametrize("tick", ["`", ""])
@pytest.mark.parametrize(
    "cause",
    [
        "the AI model service is overloaded right now",
        "the AI model service says the account's usage or credit limit is reached",
        "the AI model service rejected the sign-in",
        "der KI-Dienst hat die Anmeldung abgelehnt",
    ],
)
def test_each_cause_that_hermes_names_is_a_subject(cause, tick):
    text = f"⚠️ Cron 'tides' failed: {cause}. Some advice. Run log: {tick}hermes cron runs 0123456789ab{tick}."
    assert identity(hermes("tides", text)) == ("hermes", "0123456789ab", cause)


def test_hermes_advice_is_not_part_of_the_error():
    (notice,) = read_notices("⚠️ Cron 'tides' failed: KeyError: 'x'. See the full run with `hermes cron runs 01ab`.")
    assert (notice.body, notice.subject) == ("Cron 'tides' failed: KeyError: 'x'.", None)


def test_a_failed_watchdog_script_names_its_job():
    (notice,) = read_notices("⚠ Cron watchdog 'tides' script failed\n\nScript exited with code 2")
    assert (notice.job, notice.status) == ("tides", "failed")


def test_a_slow_provider_is_progress_unless_a_job_reports_it():
    text = "⚠️ No response from provider for 180s (model: m, context: ~9,000 tokens). Reconnecting..."
    assert formats.is_progress(text) and not formats.is_progress(hermes("tides", text))


@pytest.mark.parametrize(("state", "status"), [("PROBLEM", "firing"), ("RESOLVED", "resolved")])
def test_a_zabbix_update_names_no_host(state, status):
    text = f"Updated problem in 5m: Load is 9.1\nAda acknowledged.\n\nCurrent problem status is {state}, age is 5m."
    assert identity(text) == (*identity(zabbix("Problem: Load is 8"))[:2], "")
    assert read_notices(text)[0].status == status


@pytest.mark.parametrize("escape", ["\x1b", "", "\ufffd"])
def test_colour_codes_hide_no_banner(escape):
    coloured = f"{escape}[1;31mCRITICAL:{escape}[0m rate(errors[5m]) is high"
    assert read_notices(coloured) == read_notices("CRITICAL: rate(errors[5m]) is high")


def test_a_duration_in_brackets_is_no_colour_code():
    assert read_notices("Build done [31m ago]")[0].text == "Build done [31m ago]"


def test_a_resolved_title_does_not_speak_for_a_firing_one_below_it():
    notices = read_notices("[RESOLVED] WebDown\nweb-1\n[FIRING] DiskFull\ndb-1")

    assert [(it.job, it.status) for it in notices] == [("WebDown", "resolved"), ("DiskFull", "firing")]


@pytest.mark.parametrize(
    ("text", "alerts"),
    [
        ("✅ [RESOLVED] WebDown\n🔥 [FIRING] DiskFull", ["resolved WebDown", "firing DiskFull"]),
        ("[FIRING] WebDown\nweb-1\n[FIRING] DiskFull\ndb-1", ["firing WebDown", "firing DiskFull"]),
        ("[FIRING] WebDown\nweb-1\n[FIRING] WebDown\nweb-2", ["firing WebDown"]),
        (f"[FIRING:1] UnresolvedTickets\n{labelled('UnresolvedTickets')}", ["firing UnresolvedTickets"]),
    ],
)
def test_each_title_speaks_for_its_own_rule(text, alerts):
    assert [f"{it.status} {it.job}" for it in read_notices(text)] == alerts


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (f"[FIRING:1] DiskLow\nWrites to the ledger are refused.\n{labelled()}", "Writes to the ledger are refused."),
        ("🔴 The check dump is DOWN.\nLast Ping Body:\nThe replica is still down", "The replica is still down"),
        ("Nightly export\nStatus: ERROR\nTook 3 s", "Status: ERROR"),
        ('{"job": "export", "state": "error"}', '"state": "error"'),
    ],
)
def test_the_words_that_tell_of_the_fault_stay_in_the_body(text, fault):
    (notice,) = read_notices(text)
    assert fault in notice.body


def test_prose_does_not_pass_for_netdatas_recovery():
    (notice,) = read_notices("Database recovered - but two hours of orders are lost\nRestore them by hand.")
    assert (notice.format, notice.status) == (None, None)
