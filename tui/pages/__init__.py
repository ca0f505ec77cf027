"""The app's pages, one in each module."""
