"""The records that a replication is made of. Times are whole ticks; `clock` converts them."""
