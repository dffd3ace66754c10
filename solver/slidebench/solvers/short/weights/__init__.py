"""The learned weights of each size, and the command that makes them."""
