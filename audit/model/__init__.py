"""The product's words as frozen, typed records. Times are Unix seconds until a renderer shows them.

Records that exist once per message are named tuples, which are several times cheaper to build than dataclasses.
"""
