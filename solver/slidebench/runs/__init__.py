"""Describing, measuring and storing runs."""
