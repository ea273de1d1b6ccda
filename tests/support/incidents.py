"""Scored history with a drop in it. The scores are random numbers, not judgements."""

import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec.structs import replace

from doryang.project import Project
from support.samples import add_scored, sample

NOON = datetime.now(UTC).replace(hour=12, minute=0, second=0, microsecond=0) - timedelta(1)


def day(number):
    """Days from noon yesterday."""
    return NOON + timedelta(number)


def project_with(settings=""):
    Path("doryang.toml").write_text(settings, encoding="utf-8")
    return Project.open()


def traffic(first, last, *, rare=0.9, version="1.0", segment="refunds", **fields):
    """Each day, 96 samples; an eighth are in the rare segment, with that mean faithfulness."""
    pairs = []
    for step in range(round(first * 96), round(last * 96)):
        generator, is_rare = random.Random(step), step % 8 == 0
        each = sample(
            f"s{step}",
            time=day(step / 96),
            segment=segment if is_rare else "shipping",
            **(fields if is_rare else {}),
        )
        means = {"faithfulness": rare if is_rare else 0.9, "context_relevance": 0.8}
        values = {name: mean + generator.uniform(-0.1, 0.1) for name, mean in means.items()}
        pairs.append((replace(each, version=version), values))
    return pairs


def add_incident(database, setup=None, **fields):
    """A quiet month, and then two days in which version 2.0 fails the rare segment."""
    broken = traffic(-2, 0, rare=0.3, version="2.0", **fields)
    add_scored(database, traffic(-30, -2, **fields) + broken, setup)
