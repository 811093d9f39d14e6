"""Rewrite reports/sample/ and docs/review.png from the sample fleet. Needs `chromium` on PATH.

python -m docs.make_samples
"""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from audit.commands.demo import furnish
from audit.commands.review.month import run_review
from audit.commands.review.page import review_page
from audit.commands.review.web import render_review
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.pipeline import run_audit
from audit.render.markdown import render_markdown
from audit.render.summary import report_page
from tests.browser import chromium, opened

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT / "reports" / "sample"
WIDTH = 1120


def write_reports(workspace: Workspace) -> None:
    furnish(workspace)
    review = run_review(workspace, Query())
    reports = {
        "report.md": render_markdown(report_page(run_audit(workspace, Query()))),
        "review.md": render_markdown(review_page(review)),
        "review.html": render_review(review),
    }
    SAMPLES.mkdir(parents=True, exist_ok=True)
    for name, text in reports.items():
        (SAMPLES / name).write_text(text, encoding="utf-8")


def take_picture() -> None:
    """The review from its top down to the changes."""
    with chromium() as browser, opened(browser, SAMPLES / "review.html", WIDTH) as page:
        page.evaluate("document.querySelectorAll('details').forEach(it => it.open = false)")
        bottom = page.locator("section:has(.changes)").bounding_box()["y"]
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": bottom - 1}
        picture = Image.open(BytesIO(page.screenshot(clip=clip, full_page=True)))
    picture.quantize(256, Image.Quantize.MAXCOVERAGE).save(ROOT / "docs" / "review.png", optimize=True)


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        write_reports(Workspace(Path(home)))
    take_picture()
