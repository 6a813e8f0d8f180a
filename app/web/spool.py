"""Where a body or an answer waits, so that neither a long queue nor a slow reader fills the server's memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import Self

PIECE = 2**18
"""Bytes that are moved at a time, and that a spool keeps in memory."""


class Spool:
    """Bytes that are written and then read. Many go to a file without a name, which ends with the process."""

    def __init__(self) -> None:
        self.file = SpooledTemporaryFile(PIECE)  # noqa: SIM115
        self.size = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.file.close()

    def write(self, content: bytes) -> None:
        self.size += len(content)
        if self.size > PIECE:
            self.file.rollover()
        self.file.write(content)

    def read(self) -> bytes:
        self.file.seek(0)
        return self.file.read()

    def pieces(self) -> Iterator[bytes]:
        self.file.seek(0)
        while piece := self.file.read(PIECE):
            yield piece


@dataclass(frozen=True)
class Spooled:
    """An `Answer` that waits to be sent."""

    status: int
    media_type: str
    content: Spool
