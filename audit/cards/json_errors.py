"""An error in JSON, read out as its message. Providers also send Python reprs, and JSON that is escaped or cut off."""

import re

_Fields = dict[str, str | int]
"""The first value at each path, such as `error/message`. One that is neither text nor a status code is 0."""
_BEFORE_JSON = re.compile(r"""(?:[^{]*[-–—→:：] ?)?(?=\{\s*(?:\\*["']|$))""")
_ERROR_CODE = re.compile(r"(?:\b\w+Error: )?(?:Error code: )?(\d{3} )- $")
_NAMES_ERROR = re.compile(
    r"(?:error|exception|failed|failure|refused|rejected|denied)\b"
    r"|(?:HTTP\S*|status|code|returned)\W+[45]\d\d\b|\b[45]\d\d - $",
    re.IGNORECASE,
)
_TOKEN = re.compile(
    r"""(?P<quote>\\*["'])(?P<text>(?:\\.|.)*?)(?:(?P=quote)(?:(?P<is_key>\s*:)|(?=\s*(?:[,}\]\\]|$)))|$)"""
    r"|[\[\]{}]|\b(?:(?P<code>\d{3})|\d+|true|false|null|none)\b",
    re.IGNORECASE | re.MULTILINE,
)
_OWN = re.compile(r"(?P<under_error>.*errors?(?:/|$))?(?P<message>(?:detail/)?message|detail)?", re.IGNORECASE)
_STATUS = re.compile(r"(?:status_?)?(?:code)?=[45]\d\d", re.IGNORECASE)


def with_error_read(line: str, following: str) -> str:
    """An error's own message takes the place of its object, between the same words. Another object stays whole."""
    if not (before := _BEFORE_JSON.match(line)):
        return line
    text = f"{line}\n{following}" if line.endswith(("{", "[", ",")) else line
    fields, end = _fields(text, before.end())
    after = text[end:].partition("\n")[0]
    if message := _own_message(fields, bool(_NAMES_ERROR.search(before[0]))):
        said = re.sub(r"""\\+(?=["'])""", "", re.sub(r"(?<!\\)(?:\\n *)+", " ", message))
        return _ERROR_CODE.sub(r"\1", before[0]) + said.strip() + after.rstrip(",")
    return re.sub(r"\n\s*", " ", text[:end] + after).rstrip()


def _fields(text: str, start: int) -> tuple[_Fields, int]:
    """Those of the object that opens at `start`, and where it ends."""
    fields: _Fields = {}
    keys: list[str] = []
    for token in _TOKEN.finditer(text, start):
        if token[0] in ("{", "["):
            keys.append("")
        elif token[0] in ("}", "]"):
            keys.pop()
            if not keys:
                return fields, token.end()
        elif token["is_key"]:
            keys[-1] = token["text"]
        else:
            fields.setdefault(
                "/".join(filter(None, keys)), token["text"] if token["quote"] else int(token["code"] or 0)
            )
    return fields, len(text)


def _own_message(fields: _Fields, is_error: bool, depth: int = 3) -> str:
    """Beside other fields, a message may be about something else: `{"ok": false, "message": "Job completed"}`."""
    is_error = is_error or any(_STATUS.fullmatch(f"{path}={value}") for path, value in fields.items())
    for path, value in sorted(fields.items(), key=lambda it: "error" not in it[0].lower()):
        if isinstance(value, str) and (own := _OWN.fullmatch(path)):
            is_its = is_error or bool(own["under_error"])
            inner = _own_message(_fields(value, 0)[0], is_its, depth - 1) if depth and value.startswith("{") else ""
            if (said := inner or (own["message"] and value)) and (is_its or len(fields) == 1):
                return said
    return ""
