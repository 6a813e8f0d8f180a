"""A document as the fragment of the page's address."""

import zlib
from base64 import urlsafe_b64encode

LONGEST_LINK = 8000
"""Links go to a browser on a command line, which Windows cuts at 8,191 characters."""


def link_fragment(document: bytes) -> str | None:
    """`#n=` and the deflated JSON in base64url, or None if that is too long."""
    fragment = "#n=" + urlsafe_b64encode(zlib.compress(document)).rstrip(b"=").decode()
    return fragment if len(fragment) <= LONGEST_LINK else None
