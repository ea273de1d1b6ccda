"""Alerts on live traffic: their lives, and those that silence raises."""
