"""Making, listing, undoing and moving rulings. `adjudication.rulings` applies them."""
