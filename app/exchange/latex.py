"""The worked solution as a LaTeX document, for pdfLaTeX or XeLaTeX."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from ..check.solution import SolutionOptions, solve
from ..engine.network import Network
from ..messages import Message, message, say
from .tex_text import escape, escape_names, preamble_for

# A line is a paragraph of inline mathematics, so that a long sum breaks by itself.
DOCUMENT = r"""\documentclass[11pt,a4paper]{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath}
%s
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt}
\setlength{\lineskip}{6pt}
\setlength{\lineskiplimit}{4pt}
\newcommand{\given}[1]{$\displaystyle #1$\hspace{2em}\allowbreak}
\newcommand{\worked}[1]{\par\hangindent=3em $\displaystyle #1$\par}
\newcommand{\blank}[1]{\makebox[0.33\linewidth][r]{%%
  \rule[-3ex]{0pt}{7ex}$\displaystyle #1 = {}$\rule{6em}{0.4pt}\quad}\allowbreak}
\begin{document}
\raggedright
%s
\end{document}
"""


def to_latex(network: Network, **options: Any) -> str:
    """The whole worked solution or, with `answers=False`, an exercise sheet.

    It also takes `digits`, `language` and the options of `update`.
    """
    body = "\n".join(body_lines(network, SolutionOptions.read(options)))
    return DOCUMENT % (preamble_for(body), body)


def body_lines(network: Network, options: SolutionOptions) -> Iterator[str]:
    def words(said: Message) -> str:
        return escape(say(said, options.language))

    solution, title = solve(network, options), network.about.get("title")
    kind = words(message("sheet.solution" if options.answers else "sheet.exercise"))
    yield rf"{{\LARGE\bfseries {escape(title) if title else kind}\par}}"
    if title:
        yield rf"{kind}\par"
    if source := network.about.get("source"):
        yield rf"{{\small {escape(source)}\par}}"
    yield "\n" + rf"\section*{{{words(message('sheet.given'))}}}"
    yield from map(words, solution.conditions)
    for given in solution.given:
        yield "\n" + rf"\subsection*{{{words(given.title)}}}"
        yield from (rf"\given{{{escape_names(formula)}}}%" for formula in given.formulas)
    for phase, sections in groupby(solution.sections, lambda section: section.phase):
        yield "\n" + rf"\section*{{{words(message(f'sheet.{phase}_phase'))}}}"
        for section in sections:
            if section.place:
                yield "\n" + rf"\subsection*{{{words(section.place)}}}"
            for line in map(escape_names, section.lines):
                yield rf"\worked{{{line}}}" if options.answers else rf"\blank{{{line}}}%"
