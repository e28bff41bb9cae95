"""Parse, query and edit source text. Nothing here runs it."""
