"""Finds the hand-ins and assignments in files, folders, zips and links."""

import json
import re
import zlib
from base64 import urlsafe_b64decode
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BytesIO
from itertools import pairwise
from os import PathLike, fsencode
from pathlib import Path, PurePosixPath
from typing import IO, Any
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from ..document.json_text import parse_json
from ..document.limits import LIMITS
from ..messages import InputError
from .assignment import kind_of

MOST_FILES = 5000
LARGEST_FILE = 2**20
"""In bytes, for a hand-in and for whatever is in a zip but another zip."""
MOST_UNPACKED = 100 * 2**20
DEEPEST_ZIP = 2
"""A course's site gives one zip, in which a student's own may lie."""

LINK = re.compile(r"#(?:[\w=%.,:;-]*&){0,20}(?:homework|handin)=([\w-]*)", re.ASCII)

Source = dict[str, Any] | str | PathLike[str]
"""The contents of a file, a link, or the path of a file, a folder or a zip."""


@dataclass
class Found:
    source: str
    content: dict[str, Any] | None = None
    """A hand-in or an assignment, not yet checked."""
    problem: InputError | None = None


class PastLimit(InputError):
    """It is the whole pile that is refused, and not one file of it."""


class Pile:
    """Counts what it reads against the limits. A file or a link by itself may have `largest` bytes."""

    def __init__(self, largest: int = LARGEST_FILE) -> None:
        self.largest, self.files, self.unpacked = largest, 0, 0

    def read_all(self, sources: Iterable[Source]) -> Iterator[Found]:
        for number, source in enumerate(sources, 1):
            if isinstance(source, str) and LINK.search(source):
                yield from self.read(f"#{number}", BytesIO(source.encode(errors="replace")))
            elif isinstance(source, str | PathLike):
                yield from self._path(Path(source))
            else:
                self._count(1)
                yield Found(f"#{number}", source)

    def _path(self, path: Path) -> Iterator[Found]:
        within = (one for one in path.rglob("*") if one.is_file() and not is_hidden(one.relative_to(path).as_posix()))
        files = []
        for file in within if path.is_dir() else [path]:
            files.append(file)
            self._count(0, waiting=len(files))
        for file in sorted(files):
            name = fsencode(file).decode(errors="replace")
            try:
                with file.open("rb") as stream:
                    yield from self.read(name, stream)
            except OSError as error:
                yield Found(name, problem=InputError((), "homework.unreadable", cause=error.strerror))

    def read(self, name: str, stream: IO[bytes], depth: int = 0) -> list[Found]:
        self._count(1)
        try:
            if is_zip(name):
                return self._zip(name, stream, depth)
            most = LARGEST_FILE if depth else self.largest
            content = at_most(stream.read(most + 1), most)
            is_mail = name.lower().endswith(".eml") and depth < DEEPEST_ZIP
            return self._mail(name, content) if is_mail else self._text(name, content, most)
        except PastLimit:
            raise
        except InputError as error:
            return [Found(name, problem=error)]

    def _text(self, name: str, content: bytes, most: int) -> list[Found]:
        """JSON, or any text with links in it, such as a form's answers."""
        text = content.decode(json.detect_encoding(content), errors="replace")
        if text.lstrip().startswith("{") and not text.lstrip().startswith("{\\rtf"):
            return [found_in(name, content)]
        # A mail scanner wraps a link in one of its own. A web page may show a link's beginning as its text.
        links = list(dict.fromkeys(LINK.findall(unquote(text))))
        beginnings = {one for one, longer in pairwise(sorted(links)) if longer.startswith(one)}
        links = [link for link in links if link not in beginnings] if "href=" in text else links
        if not links:
            raise InputError((), "homework.no_hand_in")
        self._count(len(links) - 1)
        return [self._link(f"{name} ({at})" if links[1:] else name, link, most) for at, link in enumerate(links, 1)]

    def _mail(self, name: str, content: bytes) -> list[Found]:
        """Its text and its attachments. Those that hold no hand-in, such as a greeting, are passed over."""
        # The static site fetches the reader of mails only for one.
        from email import message_from_bytes

        found: dict[str, Found] = {}
        for part in message_from_bytes(content).walk():
            if isinstance(payload := part.get_payload(decode=True), bytes):
                own = f"{name}/{file}" if (file := part.get_filename()) else name
                for one in self.read(own, BytesIO(payload), DEEPEST_ZIP - bool(file and is_zip(file))):
                    if not one.problem or one.problem.message["key"] != "homework.no_hand_in":
                        # A mail has its text twice, plain and as a web page.
                        found.setdefault(str(one.content or one.source), one)
        if not found:
            raise InputError((), "homework.no_hand_in")
        return list(found.values())

    def _link(self, name: str, packed: str, most: int) -> Found:
        inflating = zlib.decompressobj()
        try:
            content = inflating.decompress(urlsafe_b64decode(packed + "=="), most + 1)
        except (ValueError, zlib.error):
            content = b""
        self._count(0, len(content))
        if len(content) > most:
            return Found(name, problem=too_large(most))
        return found_in(name, content) if inflating.eof else Found(name, problem=InputError((), "homework.cut_link"))

    def _zip(self, name: str, stream: IO[bytes], depth: int) -> list[Found]:
        if depth == DEEPEST_ZIP:
            raise InputError((), "homework.deep_zip", most=DEEPEST_ZIP)
        try:
            archive = ZipFile(stream)
        except (BadZipFile, ValueError, NotImplementedError):
            raise InputError((), "homework.bad_zip") from None
        entries = [one for one in archive.infolist() if not (one.filename.endswith("/") or is_hidden(one.filename))]
        self._count(0, waiting=len(entries))
        found = []
        for entry in sorted(entries, key=lambda entry: entry.filename):
            own = f"{name}/{entry.filename}"
            try:
                content = unzipped(archive, entry)
            except InputError as error:
                self._count(1)
                found.append(Found(own, problem=error))
                continue
            self._count(0, len(content))
            found += self.read(own, BytesIO(content), depth + 1)
        return found

    def _count(self, files: int, size: int = 0, waiting: int = 0) -> None:
        self.files, self.unpacked = self.files + files, self.unpacked + size
        if self.files + waiting > MOST_FILES:
            raise PastLimit((), "homework.too_many_files", most=f"{MOST_FILES:,}")
        if self.unpacked > MOST_UNPACKED:
            raise PastLimit((), "homework.too_much_unpacked", most=MOST_UNPACKED // 2**20)


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_hidden(name: str) -> bool:
    """What an operating system leaves in a folder or a zip."""
    parts = PurePosixPath(name).parts
    return any(part.startswith(".") and part != ".." for part in parts) or bool({"__MACOSX", "Thumbs.db"} & {*parts})


def too_large(most: int) -> InputError:
    return InputError((), "homework.too_large", most=most // 2**20)


def at_most(content: bytes, most: int) -> bytes:
    if len(content) > most:
        raise too_large(most)
    return content


def unzipped(archive: ZipFile, entry: ZipInfo) -> bytes:
    most = LIMITS["body"] if is_zip(entry.filename) else LARGEST_FILE
    if entry.file_size > most:
        raise too_large(most)
    # Python unpacks the other methods without any bound.
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise InputError((), "homework.bad_entry")
    try:
        with archive.open(entry) as stream:
            return stream.read(entry.file_size + 1)
    except (BadZipFile, RuntimeError, zlib.error, EOFError, ValueError, OverflowError):
        raise InputError((), "homework.bad_entry") from None


def found_in(name: str, content: bytes) -> Found:
    try:
        given = parse_json(content)
    except InputError as error:
        return Found(name, problem=error)
    return Found(name, given) if kind_of(given) else Found(name, problem=InputError((), "homework.no_hand_in"))
