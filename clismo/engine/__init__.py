"""The simulation engine: typed Python that `clismo.native` compiles and links with a model.

Functions here never run in the Python interpreter. They may use ints, floats, bools, the
records and arrays of `memory`, `math`, and one another.
"""
