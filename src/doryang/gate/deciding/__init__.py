"""From scores and reruns to a decision. Start with `decision.py`."""
