"""Any file's bytes to records, a chunk at a time.

`layout` looks at the first bytes and picks the stages that undo them: `compressed`, `framed` or `text`. These yield
JSON documents, which `recognition` hands to the format that knows them.
"""
