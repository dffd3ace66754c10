"""Benchmark and analyse sliding-tile puzzle solvers."""
