"""Tells a game on a server from one in a folder."""


def is_url(target: str) -> bool:
    return target.lower().startswith(("http://", "https://"))
