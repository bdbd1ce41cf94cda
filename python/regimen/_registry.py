"""Components written in Python."""


def declarations() -> str:
    """Return the text of the declarations file for all that is registered."""
    return ""


def load_plugins() -> bool:
    """Import the installed plugins, and report whether that may have registered anything."""
    return False
