"""The judge that needs no model: it compares wording, numbers, names and negation.

Start from `judge.py`. `statements.py` finds the sentences that are claims, and `grounding.py` says
how far the chunks support each, from the `features.py` of its closest `sources.py`. `cells.py`
checks values from tables. `relevance.py` rates chunks and relevancy, and `correctness.py` compares
the answer with the reference.

Texts are compared as terms (`text/terms.py`). Negation, refusals and courtesies are known from word
lists, which are fullest for English and Korean, then Chinese, Japanese, German, French and Spanish.
Other languages get little more than the comparison of words and numbers.

Known weaknesses:

- A correct paraphrase scores low, and so does prose that rewords the keys of JSON records.
- A wrong statement in the source's own words can score high: a dropped condition, one ordinary word
  exchanged for another, or a splice of two sentences. A correct fusion may be taken for a splice.
- An added or dropped negation is often missed where the rest is reworded too.
- Where capitals do not mark names (Korean, Chinese, German), a changed name is caught less surely.
  Japanese words written wholly in hiragana count as grammar.
- Small talk in the form of a statement ("Nobody likes to wait.") counts as a claim, so a chatty
  answer can score lower. What a courtesy assumes ("I hope you enjoy the pool.") is not checked.
- Relevancy measures only the topic: an answer that repeats the question scores 1.
- Languages in Latin script are told apart only among English, German, French, Spanish, Portuguese,
  Italian and Dutch, and only where both texts have a few function words.
"""

from doryang.judges.builtin.judge import BuiltinJudge, judge_case

__all__ = ["BuiltinJudge", "judge_case"]
