"""The engine beside Cimba, SimPy and Ciw, on plain queues and on systems with more to them."""
