"""One reader for each archive format."""
