"""`backpath mark`: marks a pile of hand-ins from the command line."""

import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ..messages import LANGUAGES, InputError, message, quoted, say
from .gradebook import Gradebook, Grading
from .interface import mark_sources, open_assignment
from .pile import LINK


def share(text: str) -> float:
    try:
        return Grading.read({"follow_through": text}).follow_through
    except InputError:
        raise ArgumentTypeError(f"{text} is not a number from 0 to 1") from None


def command_line() -> ArgumentParser:
    about = "Mark hand-ins. The gradebook goes to the standard output, and progress and a summary to the terminal."
    parser = ArgumentParser(prog="backpath mark", description=about)
    add = parser.add_argument
    add("assignment", metavar="ASSIGNMENT", help="the assignment's file or link")
    add("hand_ins", nargs="+", metavar="HANDINS", help="files, folders, zips or links")
    add("-o", "--csv", type=Path, metavar="FILE", help="write the gradebook here, in a form that Excel opens")
    add("--feedback", type=Path, metavar="FOLDER", help="write a text file for each student here")
    add(
        "--follow-through", type=share, default=1, metavar="CREDIT", help="for a right step after an error (default: 1)"
    )
    add("--language", choices=LANGUAGES, default="en", help="of the feedback and the summary (default: en)")
    return parser


def show_progress(done: int, count: int, language: str) -> None:
    """A terminal's line is written over, and a log gets ten lines."""
    said = say(message("homework.progress", done=done, count=count), language)
    if sys.stderr.isatty():
        print(f"\r{said}", end="\n" if done == count else "", file=sys.stderr, flush=True)
    elif 10 * done // count > 10 * (done - 1) // count:
        print(said, file=sys.stderr, flush=True)


def write_out(book: Gradebook, table: Path | None, folder: Path | None) -> None:
    if table:
        # Without the byte order mark, Excel reads a name such as 张伟 in the computer's old code page.
        table.write_bytes(book.csv.encode("utf-8-sig"))
    else:
        sys.stdout.buffer.write(book.csv.encode())
        sys.stdout.flush()
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in book.feedback_files().items():
            (folder / name).write_text(text, "utf-8")


def main(arguments: Sequence[str]) -> None:
    given = command_line().parse_intermixed_args(arguments)
    paths = [Path(source) for source in (given.assignment, *given.hand_ins) if not LINK.search(source)]
    try:
        # A mistyped folder would otherwise give a gradebook that only looks complete.
        for path in paths:
            path.stat()
        if given.csv and given.csv.exists() and any(map(given.csv.samefile, paths)):
            sys.exit(f"backpath: {given.csv} is one of the files to read. Write the gradebook to another.")
        try:
            assignment = open_assignment(given.assignment)
        except InputError as error:
            sys.exit(f"backpath: {quoted(given.assignment, 100)}: {error}")
        grading = Grading(follow_through=given.follow_through, language=given.language)
        book = mark_sources(assignment, given.hand_ins, grading, partial(show_progress, language=given.language))
        write_out(book, given.csv, given.feedback)
    except OSError as error:
        sys.exit(f"backpath: {error.filename or 'output'}: {error.strerror}.")
    except InputError as error:
        sys.exit(f"backpath: {error}")
    print(book, file=sys.stderr)
