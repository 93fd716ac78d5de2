"""ResultFolder and models as people read them."""
