"""A click option that may be given only one value."""

from typing import Any

import click


class OneValue(click.Option):
    """An option that refuses two different values, of which click would silently take the last."""

    def add_to_parser(self, parser: Any, ctx: click.Context) -> None:
        parser.add_option(obj=self, opts=self.opts, dest=self.name, action="append")

    def type_cast_value(self, ctx: click.Context, value: Any) -> Any:
        first, *others = dict.fromkeys(value) if isinstance(value, list) else [value]
        if others:
            hint = "To read several, use `volume --all-accounts`." if self.name == "account" else "Give one."
            raise click.UsageError(f"{self.opts[0]} was given as both {first!r} and {others[0]!r}. {hint}", ctx)
        return super().type_cast_value(ctx, first)
