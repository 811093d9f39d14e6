"""Masking credentials. It happens as a card is read, so no report, docket or LLM ever sees one."""

import re

MASK = "[secret]"

_KEYS = re.compile(
    r"""
      -----BEGIN\ [A-Z\ ]{0,30}PRIVATE\ KEY-----[^-]*(?:-----END\ [A-Z\ ]{0,30}KEY-----)?
    | (?<!\d)\d{6,12}(?::|%3A)[\w-]{30,}                     # a Telegram bot token
    | \b(?: [srp]k[-_](?:live_|test_|ant-|proj-|or-)[\w-]{8,} | sk-[\w-]{20,}
          | gh[pousr]_\w{20,} | github_pat_\w{20,} | glpat-[\w-]{16,} | (?:hf|gsk|npm|whsec)_\w{20,} | xai-\w{20,}
          | xox[a-z]-[\w-]{10,} | A[KS]IA[A-Z0-9]{16} | AIza[\w-]{30,} | SG\.[\w-]{16,}\.[\w-]{16,}
          | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,} )
    """,
    re.VERBOSE | re.ASCII,
)
_LABELLED = re.compile(
    r"""
    (?P<label>
        (?:password|passwd|pwd)["']?(?:=|:\ ?(?=["']|\S{0,64}[\d!@\#$%]))["']?
      | (?:secret|token|api[-_\ ]?(?:key|hash)|(?:access|private|secret)[-_]key|[?&]key)["']?\ ?[=:]\ ?["']?
        (?=[\w+/.=-]{12})(?=[\w+/.=-]{0,200}\d|[\w+/.=-]{24})
      | \b(?:bearer|authorization:\ basic)\ (?=[\w+/.=-]{16})
      | hooks\.slack\.com/services/ | discord(?:app)?\.com/api/webhooks/
    ) [^\s"'&,;]+
    | (?P<login>://[^\s:/@]{0,64}:) [^\s/]{1,200}(?=@)
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
# Most cards hold no secret. These cheap searches spare them the two above.
_LONG_WORD = re.compile(r"[\w-]{16}|PRIVATE KEY", re.ASCII)
_LABEL = re.compile(r"passw|pwd|secret|token|key|hash|bearer|basic|hooks|://")


def mask_secrets(text: str) -> str:
    if _LONG_WORD.search(text):
        text = _KEYS.sub(MASK, text)
    if _LABEL.search(text.lower()):
        text = _LABELLED.sub(rf"\g<label>\g<login>{MASK}", text)
    return text
