"""One scheduled check that speaks only when something needs the owner."""
