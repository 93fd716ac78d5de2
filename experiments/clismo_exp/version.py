"""The product's version, apart from the package's front page, which imports every layer."""

__version__ = "0.3.0"
