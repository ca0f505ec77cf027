"""Whether one text is a translation of another. Nothing here opens the database."""
