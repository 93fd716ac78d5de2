"""The engine beside Cimba, SimPy and Ciw on six queueing workloads."""
