"""The compiler's stages, as text, JSON and pictures."""
