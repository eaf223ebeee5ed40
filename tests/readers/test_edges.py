"""Which columns of an edge list hold the ids."""

import pandas as pd
import pytest

import explorer
from explorer.corpus.links import citations
from explorer.errors import InputError

LINKS = pd.DataFrame({"paper": [2, 2, 1], "work": [1, 0, 0]})
PAPERS = pd.DataFrame({"id": ["0", "1", "2"], "text": ["harbour strike", "bus fares", "flood aid"]})


@pytest.mark.parametrize(
    ("links", "header", "used"),
    [
        (LINKS, True, "'paper' to 'work'"),
        (LINKS.set_axis([7, 0, 2]), True, "'paper' to 'work'"),
        (LINKS.reset_index(names="Unnamed: 0").assign(weight=1), True, "'paper' to 'work'"),
        (LINKS.set_axis([0, 1], axis=1), True, "'0' to '1'"),
        (LINKS, False, "column 2 to column 3"),
    ],
)
def test_row_numbers_are_no_ids_and_the_columns_are_named(tmp_path, links, header, used):
    links.to_csv(tmp_path / "e.csv", header=header)
    report = explorer.import_documents([PAPERS], into=tmp_path / "corpus", links=tmp_path / "e.csv")
    assert f"e.csv (from {used}): 3 of 3 links added" in str(report)
    found = zip(*citations(explorer.load(tmp_path / "corpus").index), strict=True)
    assert sorted(found) == [(1, 0), (2, 0), (2, 1)]


def test_a_refusal_names_the_columns_too(tmp_path):
    (tmp_path / "e.csv").write_text("0.5,2,1\n")
    with pytest.raises(InputError, match="from column 1 to column 2"):
        explorer.load(PAPERS, links=tmp_path / "e.csv")
