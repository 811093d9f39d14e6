"""Showing who fills each room: to the owner as a page, JSON and CSV, and to a client as a brief."""
