"""Peers as whole processes: `python -m benchmarks.peers NAME FILE` reads a Parquet file and prints 30 topics."""

import re
import sys

import numpy as np
import pandas as pd

TOPICS = 30


def nmf(texts: list[str]) -> list[list[str]]:
    return fitted_nmf(texts)[0]


def fitted_nmf(texts: list[str]) -> tuple[list[list[str]], np.ndarray]:
    """Each topic's ten words, and each document's strongest topic."""
    from sklearn.decomposition import NMF
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(stop_words="english", min_df=5, max_df=0.5)
    model = NMF(TOPICS, init="nndsvda", random_state=0)
    shares = model.fit_transform(vectorizer.fit_transform(texts)) * np.linalg.norm(model.components_, axis=1)
    words = vectorizer.get_feature_names_out()[(-model.components_).argsort()[:, :10]]
    return words.tolist(), shares.argmax(axis=1)


def lda(texts: list[str]) -> list[list[str]]:
    import tomotopy
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    model = tomotopy.LDAModel(k=TOPICS, min_df=5, seed=0)
    for text in texts:
        if words := [word for word in re.findall(r"\w\w+", text.lower()) if word not in ENGLISH_STOP_WORDS]:
            model.add_doc(words)
    model.train(500, workers=2)
    return [[word for word, _ in model.get_topic_words(topic)] for topic in range(TOPICS)]


def implicit_network(texts: list[str]) -> list[list[str]]:
    from implicit_word_network import Corpus, ImplicitNetworkPipeline, SpacyEntityExtractor

    from explorer.text.models import model_folder

    unused = ["tok2vec", "tagger", "parser", "attribute_ruler", "lemmatizer"]
    labels = ["PERSON", "ORG", "GPE", "LOC"]
    extractor = SpacyEntityExtractor(str(model_folder("en")), labels=labels, n_process=2, disable=unused)
    network = ImplicitNetworkPipeline(extractor, window=5).run(Corpus.from_texts(texts))
    return [[edge.source.text, edge.target.text] for edge in network.edges(top_k=TOPICS)]


if __name__ == "__main__":
    table = pd.read_parquet(sys.argv[2]).reindex(columns=["title", "text"], fill_value="").fillna("")
    for topic in globals()[sys.argv[1]]((table["title"] + "\n" + table["text"]).tolist()):
        print(" ".join(topic))
