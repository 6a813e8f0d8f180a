"""Where a body or an answer waits, so that neither a long queue nor a slow reader fills the server's memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Self

PIECE = 2**18
"""Bytes that are moved at a time, and that a spool keeps in memory."""


class Spool:
    """Bytes that are written and then read. Past the first few, they go to a file that has no name."""

    def __init__(self) -> None:
        self.size, self.few = 0, b""
        self.file: IO[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self.file:
            self.file.close()

    def write(self, content: bytes) -> None:
        self.size += len(content)
        if self.size <= PIECE:
            self.few += content
        else:
            self.file = self.file or TemporaryFile()  # noqa: SIM115
            self.file.write(content)

    def read(self) -> bytes:
        return b"".join(self.pieces()) if self.file else self.few

    def pieces(self) -> Iterator[bytes]:
        yield self.few
        if self.file:
            self.file.seek(0)
            yield from iter(partial(self.file.read, PIECE), b"")


@dataclass(frozen=True)
class Spooled:
    """An `Answer` that waits to be sent."""

    status: int
    media_type: str
    content: Spool
