"""Hooks for the model server: verdicts that vary by case, and faults that repeat by seed."""

import json
import random
import threading
from collections import Counter

from support.model_server import Reply

_NEVER = ("declines", "no_claim")


def subject(call):
    """What a call asks, the same for each retry: a correction follows a blank line."""
    if call.kind == "embed":
        return "\n".join(call.texts)
    return call.user.partition(">\n\n")[0].removesuffix(">")


def filled(schema, seed, words, sizes=None):
    """A seeded value that fits, with texts of 16 words. `sizes` gives lists' lengths by key."""
    rng = random.Random(seed)

    def fill(part, key):
        if "$ref" in part:
            return fill(schema["$defs"][part["$ref"].rpartition("/")[2]], key)
        if "anyOf" in part:
            return fill(part["anyOf"][0], key)
        if "enum" in part:
            return rng.choice([choice for choice in part["enum"] if choice not in _NEVER])
        if part["type"] == "object":
            return {name: fill(field, name) for name, field in part["properties"].items()}
        if part["type"] == "array":
            return [fill(part["items"], key) for _ in range((sizes or {}).get(key, 1))]
        if part["type"] == "string":
            return " ".join(rng.choices(words, k=16)) + "."
        return rng.randrange(2)

    return fill(schema, "")


def varied(call):
    """Arbitrary verdicts, which depend on the call's subject and on nothing else."""
    if call.kind != "chat" or call.is_probe:
        return None
    text = subject(call)
    return filled(call.schema, text, text.split())


class Faulty:
    """`varied`, but each try has a 10% chance of a 429, 5% of a 500 and 5% of being malformed."""

    def __init__(self, seed=0):
        self.served = Counter()
        self._seed = seed
        self._tries = Counter()
        self._lock = threading.Lock()

    def __call__(self, call):
        text = subject(call)
        with self._lock:
            self._tries[text] += 1
            rng = random.Random(f"{self._seed} {self._tries[text]} {text}")
            [kind] = rng.choices(["429", "500", "malformed", "sound"], [10, 5, 5, 80])
            self.served[kind] += 1
        if kind == "429":
            return Reply(status=429, headers={"retry-after-ms": "100"})
        if kind == "500":
            return Reply(status=500)
        return varied(call) if kind == "sound" else _malformed(call, rng)


def _malformed(call, rng):
    if call.kind == "embed" or call.is_probe:
        return Reply(body=rng.choice([b'{"data": [{"embedding": [0.1', b"<html>Busy</html>"]))
    # Other verdicts than the sound reply's, so that using any part of them moves a score.
    other = filled(call.schema, rng.random(), subject(call).split())
    text, last = json.dumps(other), list(other)[-1]
    return rng.choice(
        [
            text[: len(text) * 3 // 4],
            "All of it looks supported to me.",
            {key: value for key, value in other.items() if key != last},
            other | {"sentence_99": other[last]},
            other | {last: 2031},
        ]
    )
