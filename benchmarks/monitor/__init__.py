"""The monitor's false alerts, delays and speed."""
