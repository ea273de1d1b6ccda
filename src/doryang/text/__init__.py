"""Reads prose in any script, with no model.

- The parts of an answer: `layout.py` reads it, with `sentences.py` and `json_records.py`.
  `thinking.py`, `citations.py`, `refusals.py`, `courtesies.py` and `asides.py` find what is no
  claim.
- Comparing texts: `terms.py` for the judges and `tokens.py` for the metrics, with `numbers.py`,
  `quantities.py`, `units.py`, `han.py`, `languages.py` and the word lists in `lexicon.py`.
- Keeping private things out: `redaction/` and its `placeholders.py`, and `messages.py`.

The first two groups decide judges' verdicts, so a change to them can change users' scores.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
