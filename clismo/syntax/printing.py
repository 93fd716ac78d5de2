"""A user's text, made safe to show. It imports nothing, since every command starts with it."""


def printable(text: str) -> str:
    """A user's control characters must not reach the terminal."""
    return "".join(each if each.isprintable() or each == "\n" else "?" for each in text)
