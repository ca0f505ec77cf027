"""From measured points to curves, tables, pictures and a page. Nothing here opens the database."""
