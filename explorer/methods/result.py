"""What every analysis returns."""

from typing import TYPE_CHECKING, Any

from explorer.corpus.corpus import Corpus

if TYPE_CHECKING:
    import pandas as pd


class Result:
    """A plain value that knows the documents behind each of its parts."""

    corpus: Corpus

    @property
    def note(self) -> str:
        """How much of the selection the result covers, or why it is empty."""
        return ""

    def records(self) -> list[dict[str, Any]]:
        """The result as rows that JSON can hold."""
        raise NotImplementedError

    def assignments(self) -> dict[str, list]:
        """Columns to add to the user's own table, with a value for each selected document."""
        return {}

    @property
    def for_table(self) -> "Result":
        """The result whose documents and `assignments` make the user's table."""
        return self

    @property
    def table(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.records())

    def _ipython_display_(self) -> None:
        # The one call from a method up to the views. Only a notebook makes it.
        from IPython.display import display

        import explorer

        display(explorer.show(self))
