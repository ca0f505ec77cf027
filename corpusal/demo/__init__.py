"""What `corpusal demo` runs on."""
