"""Score cases that are objects already."""

import msgspec

import doryang


def score(cases, **options):
    return doryang.evaluate(msgspec.to_builtins(cases), **options)
