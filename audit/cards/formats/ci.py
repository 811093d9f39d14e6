"""CI bots in the shape of drone-telegram. A branch's next success is the only recovery notice."""

import re

from audit.model.cards import Notice

_BUILD = re.compile(r"Build #\d+ of (?P<repository>\S+) (?P<outcome>[a-z ]+)\.")
_COMMIT = re.compile(r"Commit by .* on (?P<branch>\S+):")


def parse(text: str) -> list[Notice]:
    build = _BUILD.match(text)
    if not build:
        return []
    commit = _COMMIT.search(text)
    failed = build["outcome"].startswith(("fail", "error"))
    return [
        Notice(
            text,
            # The commit message is a person's free text, and may hold any alarm word.
            text[: commit.end()] if commit else text,
            format="ci",
            job=" ".join(filter(None, (build["repository"], commit and commit["branch"]))),
            subject="failed" if failed else build["outcome"],
            status="failed" if failed else None,
        )
    ]
