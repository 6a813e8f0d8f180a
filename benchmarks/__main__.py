"""Prints the benchmarks as Markdown tables. Name some sections to run only those: `make bench ARGS="targets"`."""

import os
import platform
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.metadata import version

import psutil
from threadpoolctl import threadpool_limits

from . import (
    calls,
    crowding,
    engine,
    equations,
    homework,
    interfaces,
    large,
    large_blocks,
    page,
    serving,
    site,
    training,
)
from .timing import Row

TARGET_HEADINGS = ("Work", "Backpath", "Beside", "That takes", "Result", "Target", "Met")


def targets() -> Iterator[tuple[str, ...]]:
    in_python = engine.traces, engine.flow_table, engine.training
    return rows_of(*in_python, training.training_in_the_page, serving.over_http, page.in_the_page, page.dragging)


def typed() -> Iterator[tuple[str, ...]]:
    return rows_of(
        equations.typed_layers, equations.scalar_graphs, equations.long_chains, equations.blocks, page.in_the_editor
    )


def large_runs() -> Iterator[tuple[str, ...]]:
    return rows_of(lambda: training.training_in_the_page(training.LARGE))


def rows_of(*measures: Callable[[], Iterable[Row]]) -> Iterator[tuple[str, ...]]:
    for measure in measures:
        for row in measure():
            yield row.work, row.ours, row.baseline, row.theirs, row.result, row.target, "yes" if row.met else "**no**"


SECTIONS = {
    "targets": ("Beside the baselines", TARGET_HEADINGS, targets),
    "typed": ("Typed equations and blocks", TARGET_HEADINGS, typed),
    "calls": ("Every call", calls.HEADINGS, calls.every_call),
    "large": ("Large networks in Python, in ms", large.HEADINGS, large.large_networks),
    "interfaces": ("Typed, built of blocks and imported, in ms", interfaces.HEADINGS, interfaces.every_interface),
    "marking": ("Marking homework", homework.HEADINGS, homework.marking),
    "tabs": ("Every tab", page.HEADINGS, page.every_tab),
    "blocks": ("Large networks of blocks in the page", large_blocks.HEADINGS, large_blocks.large_blocks),
    "load": ("Loading the page", page.LOAD_HEADINGS, page.first_load),
    "site": ("The static site", site.HEADINGS, site.static_site),
    "heaviest": ("The heaviest requests", crowding.HEADINGS, crowding.heaviest),
    "runs": ("Training large networks in the page", TARGET_HEADINGS, large_runs),
    "training": ("Editing while others train", crowding.TRAINING_HEADINGS, crowding.beside_training),
    "workers": ("More workers", crowding.WORKER_HEADINGS, crowding.workers),
}


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print("|", " | ".join(headings), "|")
    print("|" + " --- |" * len(headings))
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    chosen = parser.parse_args().sections or list(SECTIONS)
    if unknown := set(chosen) - SECTIONS.keys():
        sys.exit(f"There is no section {', '.join(unknown)}. Use any of: {', '.join(SECTIONS)}.")
    threadpool_limits(1)
    versions = ", ".join(f"{name} {version(name)}" for name in ("numpy", "torch", "fastapi"))
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, load {psutil.getloadavg()[0]:.1f}.")
    print(f"Python {platform.python_version()}, {versions}.")
    for name in chosen:
        title, headings, rows = SECTIONS[name]
        print(f"\n### {title} (`{name}`)\n")
        print_table(headings, rows())


if __name__ == "__main__":
    main()
