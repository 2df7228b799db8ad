"""Benchmarks of the outdated-answer check, the report and the work after a sync."""
