"""`verify`: did the fix hold?"""
