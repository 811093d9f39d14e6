"""matplotlib figures as inline SVG that takes its colours and its font from the page, and keeps its text as text."""

import re
import warnings
from collections.abc import Callable
from io import StringIO
from xml.etree import ElementTree

import matplotlib.style
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from rich.cells import cell_len, set_cell_size

from audit.render.escape import printable

WIDTH = 312
"""In points. A chart is drawn at the size of a phone's screen, and only ever scaled up."""
ROLES = ("ink", "muted", "line", "wash", "panel", "alarm", "alarm-wash", "noise", "noise-wash", "calm")
COLOUR = {role: f"#abcd{place:02x}" for place, role in enumerate(ROLES)}
"""Stand-ins, which become the page's CSS variables of the same names."""

_STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 11,
    "text.color": COLOUR["ink"],
    "axes.edgecolor": COLOUR["muted"],
    "axes.axisbelow": True,
    "grid.color": COLOUR["line"],
    "xtick.major.pad": 6,
    "hatch.linewidth": 1.2,
    "legend.frameon": False,
    **{f"axes.spines.{side}": False for side in ("top", "right", "left", "bottom")},
    **{f"{axis}tick.color": COLOUR["muted"] for axis in "xy"},
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
}
_FONT_FAMILY = re.compile(r"font-family:[^;]*;?")
_NOT_XML = re.compile("[\ufffe\uffff]")


def canvas(figure: Figure, height: float, *, left: float = 0, top: float = 0, bottom: float = 0) -> Axes:
    """Size a figure, and give it one set of axes inside margins. All in points."""
    figure.set_size_inches(WIDTH / 72, height / 72)
    return figure.add_axes((left / WIDTH, bottom / height, 1 - (left + 2) / WIDTH, 1 - (top + bottom) / height))


def label(text: str, cells: int) -> str:
    """A name on one line, cut to a width in which a Chinese character or an emoji counts double."""
    line = _NOT_XML.sub("", printable(" ".join(text.split())))
    return line if cell_len(line) <= cells else set_cell_size(line, cells - 1).rstrip() + "…"


def inline_svg(draw: Callable[[Figure], None], name: str, title: str) -> Markup:
    """`name` keeps the ids of one chart apart from those of the others on the page."""
    text = StringIO()
    with matplotlib.style.context(["default", _STYLE | {"svg.hashsalt": name}]), warnings.catch_warnings():
        # The browser draws the text, with fonts that matplotlib need not have.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure()
        draw(figure)
        figure.savefig(text, format="svg", transparent=True)
    root = ElementTree.fromstring(text.getvalue())
    for element in list(root.iter()):
        _fit_to_page(element)
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": label(title, 300)}
    return Markup(ElementTree.tostring(root, encoding="unicode"))


def _fit_to_page(element: ElementTree.Element) -> None:
    element[:] = [child for child in element if not child.tag.endswith(("}metadata", "}style"))]
    element.tag = element.tag.rpartition("}")[2]
    element.tail = None
    attributes = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
    if element.tag == "g":
        attributes.pop("id", None)
    fill = f"fill: {attributes.pop('fill')}; " if "fill" in attributes else ""
    if style := _FONT_FAMILY.sub("", fill + attributes.get("style", "")):
        for role, colour in COLOUR.items():
            style = style.replace(colour, f"var(--{role})")
        attributes["style"] = style
    element.attrib = attributes
