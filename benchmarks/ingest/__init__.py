"""How fast and how safely the server stores traces."""
