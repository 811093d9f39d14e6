"""Masking in both directions. In a form, the secret stands between « and »."""

import re

import pytest

from audit.text.secrets import MASK, mask_secrets

KEY = "q7Zp2LmX9vRt" + "4KbN8cWy3HsD"
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))
ENCRYPTED = f"{BEGIN}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0F1E2D3C\n\n{KEY}+/{KEY}\n{KEY}"

FORMS = [
    f"POST /bot«123456789:{KEY}{KEY}»/sendMessage",
    f"Incorrect key «sk-proj-{KEY}».",
    f"found «ghp_{KEY}» in a log",
    f"upload with «pypi-AgE{KEY}» refused",
    f"Rotated the token `«{KEY}»` today",
    f"The new API key is **«{KEY}»**.",
    f"**API key:** `«{KEY}»`",
    f"API key «{KEY}» was rejected",
    "token «3f2b8c1e-7a4d-4e9b-b6f0-5d1c2a3e4f60» expired",
    f'{{"access_token": "«{KEY}»", "expires_in": 3600}}',
    f"AWS_SECRET_ACCESS_KEY=«{KEY}/{KEY}»",
    f"AccountName=logs;AccountKey=«{KEY}==»;EndpointSuffix=core",
    f"Authorization: Bearer «{KEY}»",
    f"Authorization: Token «{KEY}»",
    f"-H 'Authorization: Basic «{KEY}=»'",
    f"Authorization: «{KEY}»",
    f"Cookie: «sid={KEY}; csrf=abc» sent",
    f"deploy --token «{KEY}» --force",
    "deploy --password «hunter» --force",
    "deploy --db-password='«two words»' failed",
    "login with password=«hunter»",
    "password = «hunter»",
    "Password: «Tr0ub4dor&3»",
    "The password is «hunter22».",
    'password: "«correct horse»"',
    r"{\"password\":\"«hunter»\"}",
    "DB_PASS=«hunter» ./migrate",
    "SECRET_KEY=«a!b@c#d» in settings",
    "PGPASSWORD=«a/b&c;d» psql",
    "Server=db;Pwd=«hunter»;Database=main",
    "GET /login?password=«a&b»&next=home",
    "curl -sS -u admin:«hunter» https://a.example",
    "curl https://a.example \\\n  --user 'admin:«hunter»'",
    "mysql -h db -P3306 -uroot -p«hunter» main",
    "mysqldump -p'«a b»' main",
    "sshpass -p «hunter» ssh db",
    "docker login -u ci -p «hunter» registry.example",
    "redis-cli -h cache -a «hunter» ping",
    f"git clone https://«{KEY}»@git.example/app.git",
    "postgres://app:«hunter2»@db/main refused",
    "postgres://app:«a/b&c»@db/main?user=a@b.example",
    "amqp://app:«p@ss»@queue",
    f"GET /v1?api_key=«{KEY}»&page=2",
    f"https://a.example/dump?sv=2026&sig=«{KEY}%3D»&sp=r",
    f"https://a.example/dump?X-Amz-Signature=«{KEY}»",
    f"POST https://hooks.slack.com/services/«T01/B02/{KEY}» failed",
    f"Leaked:\n«{ENCRYPTED}\nab==\n{END}»\nRotate it.",
    f"Leaked:\n«{ENCRYPTED}»\nThe rest was cut.",
]

READABLE = [
    "Token: expired",
    "password: rejected",
    "task-runner-production-eu at 12:30:45",
    "Deployed 9fceb02d0ae598e95dc970b74767f19372d61af8, image sha256:4b825dc642cb6eb9a060e54bf8d69288",
    "request 3f2b8c1e-7a4d-4e9b-b6f0-5d1c2a3e4f60 failed; cache key 4b825dc642cb6eb9a060",
    'password authentication failed for user "app"',
    "Access denied for user 'root' (using password: YES)",
    "Password: 3 attempts left. The password is 90-day limited, and the password was 2026-01-01's.",
    "The token `GITHUB_DEPLOY_TOKEN` is not set. Missing secret: STRIPE_WEBHOOK_SIGNING_SECRET",
    "The API key **expires tomorrow**; secret `db-credentials-v2` not found",
    "Refresh token InvalidAuthenticationTokenError",
    "token: /etc/app/credentials/v2.json, token: 2026-12-25T10:00:00Z",
    "Swapped token 0x6b175474e89094c44da98b954eedeac495271d0f",
    "max_tokens=128000 prompt_tokens: 1234567890123",
    "The --password flag is deprecated: use --password-stdin or --token to sign in",
    "deploy --token $DEPLOY_TOKEN --password ${DB_PASSWORD} --secret <yours>",
    "password=*** password=[REDACTED] has_password=false",
    "PASS=12 FAIL=0 tests_pass=1234567 first_pass=ok bypass=enabled PWD=/srv/app",
    "mysql -P3306 -p main; mkdir -p logs; ssh -p2222 db; docker run -u 1000:1000 app",
    "ssh://git@git.example/app and http://registry.example:4873/@scope/pkg",
    "Authorization: Token missing. Authorization: Basic authentication is off",
    "-----BEGIN CERTIFICATE-----\nMIIBszCCAVmgAwIBAgIU\n-----END CERTIFICATE-----",
]


@pytest.mark.parametrize("form", FORMS)
def test_a_credential_is_masked_and_nothing_beside_it(form):
    masked = re.sub("«[^»]*»", MASK, form)
    assert mask_secrets(re.sub("[«»]", "", form)) == masked
    assert mask_secrets(masked) == masked


@pytest.mark.parametrize("text", READABLE)
def test_ids_hashes_and_talk_about_credentials_stay_readable(text):
    assert mask_secrets(text) == text
