"""Every threshold, by name. The `[thresholds]` table of `audit.toml` changes them."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Thresholds:
    # Pulling
    window_days: int = 30
    reread_messages: int = 300
    pages_per_30_seconds: int = 30
    longest_flood_wait_seconds: int = 300
    connect_seconds: int = 20

    # Message classes
    answer_minutes: int = 5
    crash_loop_restarts_per_hour: int = 10

    # Episodes and verdicts
    history_days: int = 35
    missed_repeats: int = 3
    reminder_hours: tuple[int, ...] = (1, 6, 24)
    unhealed_hours: int = 48
    worse_factor: float = 2.0
    stale_archive_hours: int = 24

    # Findings
    unanswered_hours: int = 1
    alerted_once_hours: int = 24
    flaps_per_hour: int = 3
    flaps_per_day: int = 6
    burst_cards: int = 5
    burst_seconds: int = 5
    duplicate_seconds: int = 10
    bot_loop_turns: int = 6
    flat_severity_cards: int = 5
    counted_cards: int = 3

    # Review and volume
    sleep_from_hour: int = 22
    sleep_until_hour: int = 8
    client_answer_hours: int = 24
    outshouting_messages: int = 20
    outshouting_ratio: float = 3.0
