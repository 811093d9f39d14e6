"""`volume`: who fills each room, as a page, JSON and CSV for the owner, and as a brief for a client."""
