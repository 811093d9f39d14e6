"""Self-contained HTML pages: no script, no request, and every value escaped."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from audit.phrases import clip, count, share
from audit.report.escape import printable
from audit.report.page import cell_text

_COMMAND = re.compile(r"(`forum-audit [^`]*`)")


def render_html(template: str, **values: object) -> str:
    """`template` is a path within this package's parent, such as `review/review.html`."""
    environment = Environment(
        loader=PackageLoader("audit.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_shown,
    )
    environment.filters |= {
        "cell": cell_text,
        "count": count,
        "share": share,
        "clip": clip,
        "split_commands": _COMMAND.split,
    }
    return environment.get_template(template).render(values) + "\n"


def _shown(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
