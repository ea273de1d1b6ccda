"""What the benchmarks share: public data, timing, peers and agreement with people."""
