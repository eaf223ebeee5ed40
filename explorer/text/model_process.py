"""The program that runs a spaCy model. Each line of input is a request in JSON, and gets one line of answer."""

import gc
import json
import signal
import sys
from functools import cache
from typing import Any

BATCH = 128
UNUSED = {
    "ner": ["tok2vec", "tagger", "morphologizer", "attribute_ruler", "parser", "senter", "lemmatizer"],
    "tagger": ["ner", "parser", "senter", "lemmatizer"],
}


@cache
def load(folder: str, component: str) -> Any:
    """The part of the pipeline that does this job."""
    import spacy
    from thinc.api import NumpyOps

    model = spacy.load(folder, exclude=UNUSED[component])
    for _, part in model.pipeline:
        for layer in part.model.walk() if hasattr(part, "model") else ():
            layer.ops = NumpyOps(use_blis=False)  # NumPy's matrix product is much the quicker
    return model


def labels(model: Any, component: str, docs: list[Any]) -> list[list[str]]:
    if not model.pipe_names:
        return [[""] * len(doc) for doc in docs]
    if component == "tagger":
        return [[word.pos_ for word in doc] for doc in model.pipe(docs, batch_size=BATCH)]
    return [
        [f"{w.ent_iob_}-{w.ent_type_}" if w.ent_type else "O" for w in doc]
        for doc in model.pipe(docs, batch_size=BATCH)
    ]


def answer_requests() -> None:
    answers, sys.stdout = sys.stdout, sys.stderr  # whatever a library prints is no answer
    gc.set_threshold(
        100_000
    )  # looking for garbage among the libraries' objects takes longer than loading them
    from spacy.tokens import Doc

    for line in sys.stdin:
        folder, component, windows = json.loads(line)
        model = load(folder, component)
        docs = [Doc(model.vocab, words=[word or "-" for word in words]) for words in windows]
        print(json.dumps(labels(model, component, docs)), file=answers, flush=True)


if __name__ == "__main__":
    if hasattr(signal, "SIGPIPE"):  # so that it ends without a traceback if whoever asked is killed
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    answer_requests()
