"""Short solutions at every size, by beam search."""
