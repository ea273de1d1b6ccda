"""A language model as judge. Start from `judge.py`.

`support.py`, `correctness.py`, `relevancy.py` and `ratings.py` make its calls, with the help of
`asking.py` (requests), `replies.py` (schemas) and `claims.py`. `prompts/` holds the prompts.
"""
