"""What a change is checked against: the baseline, the settings and the acceptances.

Start with `governing.py`.
"""
