"""Masking credentials. It happens as a card is read, before any report, docket or LLM can quote it.

A secret is known by its issuer's shape or by what introduces it, never by looking random alone: so do ids and hashes.
"""

import re
from typing import NamedTuple

from audit.errors import AuditError

MASK = "[secret]"


class _Rule(NamedTuple):
    cues: tuple[str, ...]
    """Only a text that holds one of these is searched, which spares most cards most rules."""
    pattern: re.Pattern[str]
    """A match ends with the secret, which is its last group."""


def _rule(cues: str, pattern: str) -> _Rule:
    return _Rule(tuple(cues.split()), re.compile(pattern, re.VERBOSE | re.IGNORECASE | re.ASCII))


_LONG_WORD = re.compile(r"[\w-]{16}", re.ASCII)
_ISSUED = re.compile(
    r"""
      (?<!\d)\d{6,12}(?::|%3A)[\w-]{30,}                     # a Telegram bot token
    | \b(?: [srp]k[-_](?:live_|test_|ant-|proj-|or-)[\w-]{8,} | sk-[\w-]{20,}
          | gh[pousr]_\w{20,} | github_pat_\w{20,} | glpat-[\w-]{16,} | (?:hf|gsk|npm|whsec)_\w{20,} | xai-\w{20,}
          | xox[a-z]-[\w-]{10,} | A[KS]IA[A-Z0-9]{16} | AIza[\w-]{30,} | SG\.[\w-]{16,}\.[\w-]{16,}
          | (?:pypi-AgE|ya29\.|GOCSPX-|dop_v1_|shpat_|tskey-)[\w-]{20,}
          | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,} )
    """,
    re.VERBOSE | re.ASCII,
)

# Labels, and what stands between one and its value. Telegram often strips the Markdown, and leaves only a space.
_PASSWORD = r"""(?: pass(?:word|wd|phrase) | pwd(?!=/) | secret(?:_key)?(?==)
    | (?<=[a-z][_-])pass (?= \W{1,4} (?![\d./%]+(?!\S)) \S{6} ) )  # DB_PASS, but no count of tests that pass
"""
_TOKEN = r"(?: secret | token | api[-_\ ]?(?:key|hash) | (?:access|account|app|private|secret)[-_\ ]?key )"
_MARKS = r"""[*`"'\\]{0,3}"""
_EQUALS = rf"{_MARKS} (?: = | \ +=>?\ * )"
_COLON = rf"{_MARKS} : \*{{0,2}} \ *"
_SPACE = rf"{_MARKS} \ (?:is\ |was\ |to\ )?"

# Values. One that names a variable, or was hidden already, is none.
_STAND_IN = r"(?! \$[{(] | (?-i:\$[A-Z_]+\b) | \{\{ | <\w | \[\w+\] | \*{3} | (?:true|false|yes|no|none|null)\b )"
_QUOTED = rf"""(?: \\?["'`] | \*\* ) {_STAND_IN} ([^\s"'`\\] [^\n"`]{{0,200}}?) (?= (?: \\?["'`] | \*\* ) (?!\w) )"""
_BARE = rf"""["'`]? {_STAND_IN} ([^\s"'`=] \S*?) (?= [&;,]\w+= | [.,;)"'`]{{0,3}} (?!\S) )"""
_ANY = rf"(?: {_QUOTED} | {_BARE} )"
_NO_WORD = r"(?! \W{0,3} (?: \d{4}-\d\d-\d\d | \d+-[a-z]+\b | ~?/\w+/ | https?: ) ) (?=\S{6}) (?=\S{0,64} [\d@\#$%^&])"
_KEY = r"(?! ~?/[a-z]+/ | \d{4}-\d\d-\d\d | (?-i:[A-Z]+(?:_[A-Z]+\d?)+\b) ) ( [\w+/~-] [\w+/.~%=|-]{10,} [\w+/=-] )"
_RANDOM = r"""(?! 0x[\da-f]{40}\b ) (?= [\w+/.-]{0,64}? (?:
    [a-z]\d+[a-z]+\d | \d[a-z]+\d+[a-z] | [\da-f]{8}-[\da-f]{4}- | [\da-f]{16} | (?-i:(?:[a-z]{1,2}[A-Z]+){4}) ) )"""
_PROSE = r"(?! - | (?:and|argument|flag|for|in|instead|is|must|not|on|option|or|required|to|was|when)\b )"

_RULES = (
    _rule(
        "-----begin",
        r"""( -----BEGIN\ [A-Z\ ]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----
              (?: (?:(?!-----)[\s\S])*+ -----END\ [A-Z\ ]{0,40}-----
                | (?: (?:\s|\\n)*+ (?: (?:Proc-Type|DEK-Info):\ \S+ | [\w+/=]{16,} ) )* ) )  # cut short""",
    ),
    _rule("://", r"""://[^\s:/@\[]{0,64}: ( [^\s/"]{1,200} | (?!\d{1,5}\b)[^\s@"]{1,200} ) (?=@)"""),
    _rule("://", r":// (?=[a-z_-]*\d|\w{20}) ([\w-]{16,}) (?= (?::\[secret\]|:)? @ )"),
    _rule("hooks", r"(?: hooks\.slack\.com/services | discord(?:app)?\.com/api/webhooks ) / ([\w/-]+)"),
    _rule("sig= signature= key=", r"[?&;] (?: sig | [a-z-]{0,12}signature | key ) = ([\w+/.%=-]{12,})"),
    _rule("authorization", rf"authorization {_COLON} {_MARKS} (?:basic|bot|token|bearer) \ (?![a-z]{{1,15}}\b) {_KEY}"),
    _rule("bearer", r"\b bearer \ ([\w+/.=-]{16,})"),
    _rule("cookie", rf"cookie {_COLON} {_MARKS} ( [\w.-]+=[^\s;\"']{{12,}} (?: ;\ [\w.-]+=[^\s;\"']+ )* )"),
    _rule("curl", rf"""\b curl \b (?:.|\\\n){{0,400}}? \s (?:-u\ ?|--user[\ =]) ["']? [^\s:]{{0,64}} : {_ANY}"""),
    _rule("mysql mariadb", rf"\b (?:mysql|mariadb) [\w-]* (?:\ [^\s;|&]+){{0,12}}? \ (?-i:-p) {_ANY}"),
    _rule("sshpass login", rf"\b (?: sshpass | docker\ login (?:\ \S+){{0,4}}? ) \ -p\ ? {_ANY}"),
    _rule("redis-cli", rf"\b redis-cli (?:\ \S+){{0,8}}? \ -a\ {_ANY}"),
    _rule("--", rf"(?<![\w-]) -- (?:[a-z]+-){{0,2}} (?:password|pass|token|secret|api-?key) [\ =] {_PROSE} {_ANY}"),
    _rule(
        "pass pwd secret",
        rf"{_PASSWORD} (?: {_EQUALS} {_ANY} | {_COLON} {_QUOTED} | (?:{_COLON}|{_SPACE}) {_NO_WORD} {_ANY} )",
    ),
    _rule(
        "secret token key hash authorization",
        rf"""(?: {_TOKEN} | authorization )
             (?: (?:{_EQUALS}|{_COLON}) {_MARKS} (?=[\w+/.=-]{{0,200}}\d|[\w+/.=-]{{24}})
               | {_SPACE} {_MARKS} {_RANDOM} ) {_KEY}""",
    ),
)


def mask_secrets(text: str) -> str:
    """Masking twice gives the same as masking once."""
    if _LONG_WORD.search(text):
        text = _ISSUED.sub(MASK, text)
    lower = text.lower()
    for cues, pattern in _RULES:
        if any(map(lower.__contains__, cues)):
            text = pattern.sub(_masked, text)
    return text


def _masked(found: re.Match[str]) -> str:
    return found.string[found.start() : found.start(found.lastindex or 0)] + MASK


def cause_of(error: BaseException) -> str:
    """A failure in words that an unattended command can send to a chat."""
    return mask_secrets(str(error) if isinstance(error, AuditError | OSError) else repr(error))
