"""From a file's bytes to its records, in each format."""
