"""The operator's record of every question, which is also the queue of work."""
