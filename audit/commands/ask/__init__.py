"""`ask`: was this urgency right?"""
