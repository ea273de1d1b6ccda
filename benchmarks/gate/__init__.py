"""The gate's false alarms, and the drops that it finds."""
