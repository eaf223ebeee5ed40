"""Categories from names alone: documents, phrases, specificity and speed. Labels never reach the method."""

from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import spearmanr
from threadpoolctl import threadpool_limits

import explorer
from benchmarks.harness import fresh_corpus, main, print_table, timed
from explorer.arrays import best, cores
from explorer.corpus.collocations import npmi
from explorer.corpus.corpus import Corpus
from explorer.corpus.phrases import phrases
from explorer.corpus.query import holding
from explorer.methods.categories.assigning import assign
from explorer.methods.categories.naming import read_names
from explorer.methods.categories.seeds import find_seeds
from explorer.methods.categories.space import learnt_space, unit_length
from explorer.readers.demos import demo_documents

SEEDS = range(5)
ALLSIDES_SAMPLE = 2_500
MOST_SUBSETS = 25
# For each data set: its file, and the name that stands for each label.
LABELLED = {
    "BBC": (
        "labelled_bbc",
        {name: name for name in ("business", "entertainment", "politics", "sport", "tech")},
    ),
    "AG News": (
        "labelled_agnews_test",
        {"World": "politics", "Sports": "sports", "Business": "business", "Sci/Tech": "technology"},
    ),
    "AllSides": (
        "news_allsides",
        {
            "elections": "elections",
            "media_bias": "media bias",
            "coronavirus": "coronavirus",
            "immigration": "immigration",
            "supreme_court": "supreme court",
            "healthcare": "healthcare",
            "gun_control_and_gun_rights": "gun control",
            "middle_east": "middle east",
        },
    ),
}
COUNTRIES = ["britain", "china", "canada", "germany", "france", "turkey", "russia"]


def labels_of(corpus: Corpus) -> np.ndarray:
    return corpus.index.table["label"].to_numpy()


def yardstick(corpus: Corpus, names: list[str]) -> np.ndarray:
    """TF-IDF, 40 SVD axes, and k-means started from the documents that hold each name."""
    from sklearn.cluster import KMeans
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize

    texts = corpus.index.table.select(pl.concat_str("title", "text", separator=" ")).to_series()
    features = TfidfVectorizer(stop_words="english", min_df=3, sublinear_tf=True).fit_transform(texts)
    points = normalize(TruncatedSVD(40, random_state=0).fit_transform(features))
    starts = np.array([points[holding(corpus.index, name)].mean(axis=0) for name in names])
    return np.array(names)[KMeans(len(names), init=starts, n_init=1).fit_predict(points)]


def assignment_scores(corpus: Corpus, names: list[str]) -> dict[str, float]:
    found = np.array(explorer.categories(corpus, names).assignments()["category"], object)
    truth = labels_of(corpus)
    row = {"accuracy": np.mean(found == truth), "unassigned": np.mean(~np.isin(found, names))}
    row["yardstick"] = np.mean(yardstick(corpus, names) == truth)
    left_out = []
    for missing in names:
        rest = [name for name in names if name != missing]
        found = np.array(explorer.categories(corpus, rest).assignments()["category"], object)
        left_out.append(np.mean(~np.isin(found[truth == missing], rest)))
    return row | {"unassigned of a label left unnamed": np.mean(left_out)}


def subset_scores(corpus: Corpus, names: list[str]) -> dict[str, float]:
    """Only some labels are named, two or more. Each figure is a mean over the names, then over the subsets."""
    subsets = [list(some) for size in range(2, len(names)) for some in combinations(names, size)]
    truth, scores = labels_of(corpus), []
    for some in subsets[:: -(-len(subsets) // MOST_SUBSETS)]:
        with threadpool_limits(1, "blas"):  # as `categories` does; finding phrases too would take far longer
            space = learnt_space(corpus.index, 0)
            assignment = assign(space, find_seeds(space, read_names(some)), "auto")
        found, wanted = assignment.categories[:, None] == np.arange(len(some)), truth[:, None] == some
        right, given, due = (found & wanted).sum(axis=0), found.sum(axis=0), wanted.sum(axis=0)
        scores.append(np.mean([right / given.clip(1), right / due, 2 * right / (given + due)], axis=1))
    means = dict(zip(("precision", "recall", "F1"), np.mean(scores, axis=0), strict=True))
    return {"subsets": len(scores)} | means | {"lowest F1": min(score[2] for score in scores)}


def baseline_phrases(corpus: Corpus, names: list[str], seed: int) -> dict[str, list[list[str]]]:
    """The nearest by cosine before any name guides the embedding, and the highest by NPMI with the name."""
    space, text, size = learnt_space(corpus.index, seed), phrases(corpus.index), len(corpus)
    holds = text.counts[:, space.units].sign()
    spread = holds.sum(axis=0)
    found: dict[str, list[list[str]]] = {"plain embedding": [], "NPMI": []}
    for name in names:
        own = space.places([text.find(name)])
        own = own if len(own) else space.places(corpus.index.term_ids(name))
        rows = holding(corpus.index, name)
        cosines = unit_length(space.words) @ space.directions(own).mean(axis=0)
        together = npmi(holds[rows].sum(axis=0) / size, spread * len(rows) / size**2)
        for lists, scores in zip(found.values(), (cosines, together), strict=True):
            scores[own] = 0
            lists.append(text.labels.gather(space.units[best(scores * (spread >= 5), 10)]).to_list())
    return found


def auto_macc(judge: Corpus, names: list[str], lists: list[list[str]], known: dict[str, str | None]) -> float:
    """The share of phrases that are commonest in their own label. Rare and missing ones count as wrong."""
    truth = labels_of(judge)
    for text in {text for texts in lists for text in texts} - known.keys():
        held = truth[holding(judge.index, text)]
        shares = [np.sum(held == name) / np.sum(truth == name) for name in names]
        known[text] = names[np.argmax(shares)] if len(held) >= 5 else None
    return float(
        np.mean([sum(known[t] == name for t in texts) / 10 for name, texts in zip(names, lists, strict=True)])
    )


def phrase_scores(documents: pl.DataFrame, names: list[str]) -> dict[str, float]:
    """Phrases are found in one half of the documents and judged on the other."""
    scores: dict[str, list[float]] = {}
    known: dict[str, str | None] = {}
    with fresh_corpus(documents[::2].drop("label")) as corpus, fresh_corpus(documents[1::2]) as judge:
        for seed in SEEDS:
            ours = [record["phrases"] for record in explorer.categories(corpus, names, seed=seed).records()]
            for method, lists in ({"Explorer": ours} | baseline_phrases(corpus, names, seed)).items():
                scores.setdefault(method, []).append(auto_macc(judge, names, lists, known))
    return {method: float(np.mean(values)) for method, values in scores.items()}


def specificity(corpus: Corpus) -> None:
    result, space = explorer.categories(corpus, COUNTRIES), learnt_space(corpus.index, 0)
    rows = []
    for name in result.names:
        found = result.phrases(name)
        documents = [len(holding(corpus.index, phrase.text)) for phrase in found]
        correlation = spearmanr([phrase.kappa for phrase in found], documents).statistic
        rows.append(
            {"name": name, "phrases": ", ".join(p.text for p in found), "rank correlation": correlation}
        )
    rows.append(
        {"name": "all words", "rank correlation": spearmanr(space.kappa, space.frequencies).statistic}
    )
    print_table("Countries in the demo news, and kappa against document frequency", rows)


def speed(title: str, documents: pl.DataFrame, names: list[str], new_names: list[str]) -> dict[str, object]:
    """Ours starts from raw text. The peer is handed the content words alone, which halves its work."""
    from gensim.models import Word2Vec

    def first_result() -> tuple:
        with fresh_corpus(documents) as corpus:
            explorer.categories(corpus, names).records()
            return (
                corpus,
                timed(lambda: explorer.categories(corpus, new_names).records()),
                phrases(corpus.index).labels,
                phrases(corpus.index).read(corpus.rows),
            )

    whole = timed(first_result)
    _, again, labels, (stream, starts) = whole.value
    sentences = [labels.gather(part).to_list() for part in np.split(stream, starts[1:-1])]
    peer = timed(lambda: Word2Vec(sentences, sg=1, epochs=12, vector_size=100, workers=cores()))
    first, first_cpu = whole.seconds - again.seconds, whole.cpu_seconds - again.cpu_seconds
    return {
        "corpus": title,
        "first result, s": first,
        "gensim, s": peer.seconds,
        "ratio": first / peer.seconds,
        "ratio of CPU time": first_cpu / peer.cpu_seconds,
        "new names, s": again.seconds,
        "new names, CPU s": again.cpu_seconds,
    }


def run(data: Path) -> None:
    assigned, partly, judged = [], [], []
    for title, (file, naming) in LABELLED.items():
        documents = pl.read_parquet(data / f"{file}.parquet").filter(pl.col("label").is_in(list(naming)))
        documents = documents.with_columns(pl.col("label").replace(naming))
        size = ALLSIDES_SAMPLE if title == "AllSides" else len(documents)
        documents, names = documents.sample(size, seed=0, shuffle=True), list(naming.values())
        with fresh_corpus(documents) as corpus:
            assigned.append({"data": title} | assignment_scores(corpus, names))
            partly.append({"data": title} | subset_scores(corpus, names))
        judged.append({"data": title} | phrase_scores(documents, names))
    print_table("Documents assigned from names alone", assigned)
    print_table("Only some of the labels named", partly)
    print_table(f"Auto-MACC of the top 10 phrases, held out, mean of {len(SEEDS)} seeds", judged)
    news = demo_documents("news")
    with fresh_corpus(news) as corpus:
        specificity(corpus)
    times = [speed("demo news", news, ["politics", "sport", "business"], COUNTRIES[:3])]
    print_table(f"Speed on {cores()} cores, against 12 epochs of skip-gram", times)


if __name__ == "__main__":
    main(run)
