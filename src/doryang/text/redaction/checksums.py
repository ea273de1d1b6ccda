"""Check digits. Each function takes a value without separators."""

from collections.abc import Iterable
from itertools import cycle


def _weighted(digits: str, weights: Iterable[int]) -> int:
    return sum(int(digit) * weight for digit, weight in zip(digits, weights, strict=False))


def luhn(number: str) -> bool:
    doubled = sum(sum(divmod(2 * int(digit), 10)) for digit in number[-2::-2])
    return (doubled + sum(map(int, number[::-2]))) % 10 == 0


def iban(code: str) -> bool:
    return int("".join(str(int(sign, 36)) for sign in code[4:] + code[:4])) % 97 == 1


def barcode(number: str) -> bool:
    return _weighted(number, cycle((1, 3))) % 10 == 0


def korean_resident(number: str) -> bool:
    check = 11 - _weighted(number[:12], cycle(range(2, 10))) % 11
    return int(number[12]) in (check % 10, (check + 2) % 10 if number[6] in "5678" else None)


def chinese_resident(code: str) -> bool:
    total = _weighted(code[:17], (2 ** (17 - place) for place in range(17)))
    return code[17] == "10X98765432"[total % 11]


def brazilian_taxpayer(number: str) -> bool:
    return all(
        _weighted(number, range(place + 1, 1, -1)) * 10 % 11 % 10 == int(number[place])
        for place in (9, 10)
    )


def spanish_resident(code: str) -> bool:
    number = int(code[:-1].translate(str.maketrans("XYZ", "012")))
    return code[-1] == "TRWAGMYFPDXBNJZSQVHLCKE"[number % 23]
