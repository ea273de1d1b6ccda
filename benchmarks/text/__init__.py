"""What redaction misses and what it wrongly masks."""
