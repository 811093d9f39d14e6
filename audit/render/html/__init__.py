"""Self-contained HTML pages: no script, no request, and every value escaped."""

import re
from collections.abc import Callable

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from audit.render.escape import for_browser
from audit.render.page import cell_text
from audit.text.phrases import clip, count, share

_COMMAND = re.compile(r"(`forum-audit [^`]*`)")


def render_html(template: str, addressed: Callable[[str], str] = str, **values: object) -> str:
    """`template` is a path within `commands/`, such as `review/review.html`."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader("audit.commands", "."), PackageLoader("audit.render", ".")]),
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
        "split_commands": lambda text: _COMMAND.split(addressed(text)),
    }
    return environment.get_template(template).render(values) + "\n"


def _shown(value: object) -> object:
    return for_browser(value) if isinstance(value, str) and not isinstance(value, Markup) else value
