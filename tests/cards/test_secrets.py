import pytest

from audit.text.secrets import mask_secrets

FAKE = "Ab1" * 12


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (f"POST /bot123456789:{FAKE}/sendMessage", "POST /bot[secret]/sendMessage"),
        (f"Incorrect key sk-proj-{FAKE}.", "Incorrect key [secret]."),
        (f"found ghp_{FAKE} in a log", "found [secret] in a log"),
        (f"Authorization: Bearer {FAKE}", "Authorization: Bearer [secret]"),
        (f"GET /v1?api_key={FAKE}&page=2", "GET /v1?api_key=[secret]&page=2"),
        ("postgres://app:hunter2@db/main refused", "postgres://app:[secret]@db/main refused"),
        ("login with password=hunter", "login with password=[secret]"),
    ],
)
def test_credentials_are_masked(text, masked):
    assert mask_secrets(text) == masked


@pytest.mark.parametrize("text", ["Token: expired", "password: rejected", "task-runner-production-eu at 12:30:45"])
def test_talk_about_credentials_is_not(text):
    assert mask_secrets(text) == text
