"""What workers and those who hand them work share. It needs PostgreSQL."""
