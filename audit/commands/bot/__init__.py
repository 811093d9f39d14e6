"""`bot`: the audit in the owner's private chat. Start reading at `service.py`."""
