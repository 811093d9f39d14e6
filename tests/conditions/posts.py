"""A long card to post, and a check of how posts were grouped."""

from tests.conditions.test_grouping import grouped

ALL_WELL = ("All is well.", "Everything answered.", "Nothing stood out.")


def parts(fleet, *groups, **options):
    """Whether the posts fall into exactly these conditions."""
    wordings = grouped(fleet, **options)
    found = [{wordings[id].condition for id in ids} for ids in groups]
    return all(len(ids) == 1 for ids in found) and len(set.union(*found)) == len(groups)


def round_of_checks(news):
    """A long card whose fifth line is the only one that changes."""
    return (
        "## Nightly round\n"
        "I went through the usual list for the shop and its warehouse, in the order that you asked for last spring.\n"
        "Storefront, search and checkout were each opened from outside, and the overnight orders were counted.\n"
        "The supplier feeds were fetched and compared with the stock tables, and the logs were rotated afterwards.\n"
        f"{news}\n"
        "That is all for tonight."
    )
