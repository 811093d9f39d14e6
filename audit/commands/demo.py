"""`demo`: a home that holds the sample fleet, as its owner would have left it."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import tomlkit

from audit.commands.rule.book import Book
from audit.home.query import Query
from audit.home.workspace import Workspace
from audit.model.time import END_OF_TIME
from audit.pipeline import auditing
from audit.sources.sample import load_sample, sample_accounts, sample_fixes, sample_settings
from audit.text.files import write_text


def furnish(sample: Workspace, model_dir: Path | None = None) -> None:
    """Write the sample's settings and archives into an empty home, grade the owner's, and record their fixes."""
    # A machine with no network has the model only where its owner's settings say.
    model = {"model_dir": str(model_dir)} if model_dir else {}
    write_text(sample.config_path, tomlkit.dumps(model | sample_settings()))
    for account in sample_accounts():
        with replace(sample, account=account).archive() as archive:
            load_sample(archive, account)
    with auditing(sample, Query(offline=True)) as auditor:
        archive = auditor.archive
        if auditor.prepare(auditor.window()):
            return  # with no judge there is no condition to rule on, and every command says so
        cards, chats = archive.cards.between(0, END_OF_TIME), archive.chats.all()
        for at, words in sample_fixes():
            card = next(card for card in cards if words in card.text)
            link = card.link_in(chats[card.chat_id])
            Book(replace(sample, clock=partial(float, at)), archive).rule([str(link)], None, "fixed")
