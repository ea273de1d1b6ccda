"""Trains the local judge: `examples.py` has the data, `network.py` the model in PyTorch."""
