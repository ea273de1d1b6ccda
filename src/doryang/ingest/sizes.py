"""One thread redacts all traffic, so one huge case must not hold it up."""

import msgspec

from doryang.files import MB
from doryang.ingest.receiving import Delivery
from doryang.records.errors import InputError

MAX_CASE_BYTES = 8 * MB


def check_sizes(delivery: Delivery, body: bytes) -> None:
    if len(body) <= MAX_CASE_BYTES:
        return
    for position, (_, content) in enumerate(delivery, 1):
        if len(msgspec.json.encode(content)) > MAX_CASE_BYTES:
            raise InputError(
                f"Case or trace {position} holds more than {MAX_CASE_BYTES // MB} MB. "
                "Shorten its answer, chunks or metadata, and send the request again."
            )
