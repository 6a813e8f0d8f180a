"""Makes any text safe to put into a LaTeX document, so that it prints as itself."""

import re
import unicodedata
from itertools import groupby

SPECIAL = {letter: "\\" + letter for letter in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
    '"': r"\textquotedbl{}",
    # Two of any of these would join into another sign.
    **{letter: letter + "{}" for letter in "-<>,"},
}
MATHS = {"∂": r"\partial", "−": "-", "→": r"\to", "←": r"\gets", "∞": r"\infty", "≈": r"\approx", "′": "'", "ο": "o"}
MATHS |= {"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "∇": r"\nabla", "∑": r"\sum", "⊙": r"\odot", "λ": r"\lambda"}
MATHS |= {letter: "\\" + unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικμνξπρστυφχψω"}
MATHS |= {letter: "\\" + unicodedata.name(letter).split()[-1].title() for letter in "ΓΔΘΞΠΣΦΨΩ"}
MATHS |= {"Λ": r"\Lambda", "ϵ": r"\epsilon", "ϕ": r"\phi", "ϑ": r"\vartheta", "ς": r"\varsigma", "ℓ": r"\ell"}
MATHS |= dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "ABEZHIKMNOPTYX", strict=True))
MATHS |= {letter: f"{{}}_{{{unicodedata.normalize('NFKC', letter)}}}" for letter in "₀₁₂₃₄₅₆₇₈₉ₐₑₒₓₕₖₗₘₙₚₛₜᵢᵣᵤᵥⱼ"}
LATIN = re.compile("[ -~¡-¬®-ĥĨ-ķĹ-ľŁ-ňŌ-ťŨ-ž–—‘’“”„…•€]")
"""What LaTeX's standard font encodings have."""

PREAMBLE = r"""\usepackage{iftex}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \usepackage{lmodern}
  \newcommand{\rare}[2]{[U+#1]}
\else
  \usepackage{fontspec}
  \newcommand{\rare}[2]{\iffontchar\font"#1 #2\else[U+#1]\fi}
\fi"""
CHINESE_PREAMBLE = r"""\ifPDFTeX
  \usepackage{CJKutf8}
  \newcommand{\han}[1]{\begin{CJK}{UTF8}{gbsn}#1\end{CJK}}
  \newcommand{\rarehan}[2]{[U+#1]}
\else
  \usepackage[scheme=plain,fontset=fandol]{ctex}
  \newcommand{\han}[1]{#1}
  \newcommand{\rarehan}[2]{#2}
\fi"""


def preamble_for(body: str) -> str:
    """What `escape` needs. Chinese fonts are asked for only when they are used, since many installations lack them."""
    return PREAMBLE + ("\n" + CHINESE_PREAMBLE if re.search(r"\\(rare)?han\{", body) else "")


def escape(text: str) -> str:
    """A character that the fonts lack prints as its code, such as [U+1F600]."""
    text = "".join(" " if unicodedata.category(letter)[0] in "CZ" else letter for letter in text)
    runs = groupby(unicodedata.normalize("NFC", text), is_common_chinese)
    return "".join(rf"\han{{{''.join(run)}}}" if chinese else "".join(map(letter_tex, run)) for chinese, run in runs)


def escape_names(formula: str) -> str:
    """A symbol has the letters of a name that are not ASCII in `\\text`, which a browser can set but LaTeX cannot."""
    return re.sub("[^\0-\x7f]+", lambda letters: escape(letters[0]), unicodedata.normalize("NFC", formula))


def is_common_chinese(letter: str) -> bool:
    """Whether pdfLaTeX's font for simplified Chinese has it."""
    return letter >= "\u3000" and bool(letter.encode("gb2312", "ignore"))


def letter_tex(letter: str) -> str:
    if letter in MATHS:
        return rf"\ensuremath{{{MATHS[letter]}}}"
    if LATIN.match(letter):
        return SPECIAL.get(letter, letter)
    command = "rarehan" if "\u4e00" <= letter <= "\u9fff" else "rare"
    return rf"\{command}{{{ord(letter):04X}}}{{{letter}}}"
