"""What spans all features: the speed of every interface, oversized input and damaged input."""
