"""Plots of a stored run, in matplotlib and without pyplot."""

from slidebench.analysis.plots.drawing import plot

__all__ = ["plot"]
