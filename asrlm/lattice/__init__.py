"""Word lattices and the paths through them."""
