"""Cards that the real judge reads with confidence."""

BROKEN = "The backup did not run. The last good snapshot is 9 days old."
BROKEN_AND_DOWN = f"{BROKEN} The production database is also down and customers cannot pay."
HEALTHY = "The nightly backup finished successfully."
DOWN, UP = "[shop] [🔴 Down] The production shop is down and customers cannot pay", "[shop] [✅ Up] 200 - OK"
LONG_AND_BROKEN = "\n".join([*[HEALTHY] * 50, BROKEN])
JSON_ERROR = 'The upload was refused: {\n  "error": {\n    "message": "token revoked"\n  }\n}'
