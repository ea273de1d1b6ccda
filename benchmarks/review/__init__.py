"""The bias of means corrected by review, and the speed of the queue."""
