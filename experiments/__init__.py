"""Experiment files, the runner and the benchmarks."""
