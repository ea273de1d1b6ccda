"""Between samples and their rows."""

import msgspec

from doryang.samples.records import SEGMENT, Sample

decode_sample = msgspec.json.Decoder(Sample).decode


def seconds_of(sample: Sample) -> float:
    if sample.case.time is None:
        raise ValueError(f"Sample {sample.case.id} has no time.")
    return sample.case.time.timestamp()


def segments_of(sample: Sample) -> dict[str, str]:
    """Its segment in each dimension, the case's own among them."""
    own = sample.case.segment
    return {**sample.segments, SEGMENT: own} if own else sample.segments


def segment_rows(key: int, sample: Sample) -> list[tuple[str, str, float, int]]:
    time = seconds_of(sample)
    return [(dimension, name, time, key) for dimension, name in segments_of(sample).items()]
