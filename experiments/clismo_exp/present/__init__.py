"""Results and models as people read them."""
