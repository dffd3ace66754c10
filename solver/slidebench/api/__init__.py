"""The public functions: they check their arguments and join the layers below."""
