"""A small RAG application: BM25 finds help articles, and their best sentences are the answer."""

import json
import math
import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

CHUNKS = 3
SENTENCES = 2
MIN_SCORE = 3.0
KOREAN_BIGRAMS = True

STOPWORD = re.compile(
    r"a|am|an|and|are|at|be|can|do|does|for|have|how|i|if|in|is|it|me|my|of|on|or|the|to|what"
    r"|when|which|with|you|your"
)
KOREAN = re.compile(r"[가-힣]")
NEGATION = re.compile(r"\b(?:no|not|cannot|never)\b|않|없|마세요", re.IGNORECASE)


class Article(NamedTuple):
    id: str
    title: str
    text: str


def tokenize(text: str) -> list[str]:
    tokens: list[str] = []
    for word in re.findall(r"[a-z]{2,}|[0-9]+|[가-힣]+", text.lower()):
        if KOREAN_BIGRAMS and KOREAN.match(word):
            # Particles attach to Korean words (환불은, 환불을), so whole words rarely match.
            tokens += [word[i : i + 2] for i in range(len(word) - 1)]
        elif not STOPWORD.fullmatch(word):
            tokens.append(re.sub(r"(?<=...)(?:ing|ed|es|e|(?<!s)s)$", "", word))
    return tokens


class Index:
    def __init__(self, articles: list[Article]) -> None:
        self.counts = {each: Counter(tokenize(f"{each.title} {each.text}")) for each in articles}
        self.mean_length = sum(counts.total() for counts in self.counts.values()) / len(articles)
        holders = Counter(token for counts in self.counts.values() for token in counts)
        self.idf = {
            token: math.log(1 + (len(articles) - n + 0.5) / (n + 0.5))
            for token, n in holders.items()
        }

    def bm25(self, query: list[str], counts: Counter[str], k1: float = 1.2) -> float:
        damping = k1 * (0.25 + 0.75 * counts.total() / self.mean_length)
        return sum(
            self.idf[token] * counts[token] * (k1 + 1) / (counts[token] + damping)
            for token in query
            if token in counts
        )

    def search(self, query: list[str]) -> dict[Article, float]:
        scores = [(article, self.bm25(query, counts)) for article, counts in self.counts.items()]
        best = sorted(scores, key=lambda pair: -pair[1])[:CHUNKS]
        return {article: score for article, score in best if score > 0}


@cache
def load_index() -> Index:
    lines = Path(__file__).with_name("articles.jsonl").read_text(encoding="utf-8").splitlines()
    return Index([Article(**json.loads(line)) for line in lines])


def best_sentences(query: list[str], found: dict[Article, float]) -> list[tuple[str, str]]:
    """Sentences with the ids of their articles, ranked by their own score plus the article's."""
    scores = {
        (sentence, article.id): score + load_index().bm25(query, Counter(tokenize(sentence)))
        for article, score in found.items()
        for sentence in re.split(r"(?<=\.) ", article.text)
    }
    return sorted(scores, key=lambda key: -scores[key])[:SENTENCES]


def opening(question: str, evidence: str) -> list[str]:
    """A direct yes to a "Can I …?" question, unless the evidence says no.

    Like a language model that is eager to please, this agrees to things that no article says.
    """
    if NEGATION.search(evidence):
        return []
    if asked := re.fullmatch(r"Can I (.+)\?", question):
        wish = re.sub(r"\bI\b", "you", re.sub(r"\bmy", "your", asked[1]))
        return [f"Yes, you can {wish}."]
    if asked := re.fullmatch(r"(.+) 수 있나요\?", question):
        return [f"네, {asked[1]} 수 있습니다."]
    return []


def answer(question: str) -> dict[str, object]:
    query = tokenize(question)
    found = load_index().search(query)
    contexts = [{"id": article.id, "text": article.text} for article in found]
    if max(found.values(), default=0) < MIN_SCORE:
        korean = KOREAN.search(question)
        refusal = (
            "도움말에서 답을 찾을 수 없습니다." if korean else "Sorry, I could not find an answer."
        )
        return {"answer": refusal, "contexts": contexts, "cited_ids": []}
    sentences, sources = zip(*best_sentences(query, found), strict=True)
    return {
        "answer": " ".join([*opening(question, sentences[0]), *sentences]),
        "contexts": contexts,
        "cited_ids": list(dict.fromkeys(sources)),
    }
