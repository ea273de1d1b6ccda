"""From a request's body to stored samples."""
