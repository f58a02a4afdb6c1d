"""Which runs a file holds and where their records are, without keeping the records.

`otlp_lines` lists plain OTLP JSON Lines in place, a range at a time. `spooled` lists everything else, through the
general reader. `fetching` turns a listing back into records.
"""
