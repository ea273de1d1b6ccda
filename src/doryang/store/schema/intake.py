"""Traffic on its way to being sampled."""
