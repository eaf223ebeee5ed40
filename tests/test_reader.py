import pytest

from explorer import progress
from explorer.text import reader

WINDOW = ["Angela", "Merkel", "flew", "to", "Paris", "."]
LABELS = ["B-PERSON", "I-PERSON", "O", "O", "B-GPE", "O"]


def test_the_model_answers_again_after_an_interrupted_reading():
    with pytest.raises(KeyboardInterrupt), reader._reader().running() as process:
        process.stdin.write(b"half a request")
        raise KeyboardInterrupt
    assert process.poll() is not None
    assert reader.read_windows("en", "ner", [WINDOW]) == [LABELS]


def test_many_windows_come_back_in_order_with_progress(monkeypatch):
    monkeypatch.setattr(reader, "WINDOWS_AT_ONCE", 2)
    heard = []
    with progress.watching(lambda stage, done, total: heard.append(done)):
        labels = reader.read_windows("en", "ner", [WINDOW, ["\n", "é"], [], WINDOW, ["so"]])
    assert [len(one) for one in labels] == [6, 2, 0, 6, 1]
    assert labels[3] == LABELS and heard == [0, 2, 4]
