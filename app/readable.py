"""Gives a result a readable `repr`, and a rich form in a notebook."""


class Readable:
    """`notebook/forms.py` has the forms. It imports the results' modules, so they cannot import it at once."""

    def __repr__(self) -> str:
        from .notebook.forms import sheet_of

        return sheet_of(self).text()

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        from .notebook.forms import sheet_of

        return sheet_of(self).rich()
