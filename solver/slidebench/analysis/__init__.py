"""Statistics, plots and the report, from stored runs alone."""
