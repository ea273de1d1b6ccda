"""What every feature's commands share: options and output."""
