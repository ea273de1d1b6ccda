"""One preference from a judge's verdicts in both orders."""

from msgspec import Struct


class Preference(Struct, frozen=True):
    value: float
    """1 where B is better in both orders, and 0 where A is."""
    order_changed: bool


def both_orders(a_first: float, b_first: float) -> Preference:
    """Each verdict is 1 for the answer that was shown first, 0 for the other and 0.5 for a tie.

    So a judge that always picks the same place yields a tie.
    """
    return Preference((1 - a_first + b_first) / 2, 1 - a_first != b_first)
