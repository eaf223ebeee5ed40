"""The language model. It is slow, so it reads short windows of words and never whole texts."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Lock
from typing import Any, Literal

from explorer.arrays import cores
from explorer.progress import report
from explorer.text.models import model_folder

Component = Literal["ner", "tagger"]

_BATCH = 128
_UNUSED = {
    "ner": ["tok2vec", "tagger", "morphologizer", "attribute_ruler", "parser", "senter", "lemmatizer"],
    "tagger": ["ner", "parser", "senter", "lemmatizer"],
}
_loading = Lock()


def load_model(language: str, component: Component) -> Any:
    """The part of the language's spaCy pipeline that does this job, or None if there is none."""
    with _loading:
        return _load(language, component)


@cache
def _load(language: str, component: Component) -> Any:
    folder = model_folder(language)
    if folder is None:
        return None
    import spacy
    from thinc.api import NumpyOps

    model = spacy.load(folder, exclude=_UNUSED[component])
    for _, part in model.pipeline:
        for layer in part.model.walk() if hasattr(part, "model") else ():
            layer.ops = NumpyOps(use_blis=False)  # NumPy's matrix product is much the quicker
    return model if model.pipe_names else None


def read_windows(language: str, component: Component, windows: Sequence[Sequence[str]]) -> list[list[str]]:
    """A label for each word: B-PERSON, I-PERSON or O for "ner", a universal word class for "tagger".

    Without a model for the job, every label is empty.
    """
    model = load_model(language, component) if windows else None
    if model is None:
        return [[""] * len(window) for window in windows]
    from spacy.tokens import Doc
    from threadpoolctl import threadpool_limits

    def read(docs: list[Doc]) -> list[list[str]]:
        if component == "tagger":
            return [[word.pos_ for word in doc] for doc in model.pipe(docs)]
        return [
            [f"{w.ent_iob_}-{w.ent_type_}" if w.ent_type else "O" for w in doc] for doc in model.pipe(docs)
        ]

    docs = [Doc(model.vocab, words=[word or "-" for word in words]) for words in windows]
    labels: list[list[str]] = []
    # The matrices are too small for BLAS to share out, so whole batches are shared out instead.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(min(cores(), 2)) as pool:
        for batch in pool.map(read, (docs[at : at + _BATCH] for at in range(0, len(docs), _BATCH))):
            labels += batch
            report("Reading names" if component == "ner" else "Reading word classes", len(labels), len(docs))
    return labels
