"""Keywords: the paper's tables, phrases against YAKE, TF-IDF and MiniLM, speed against YAKE and networkx."""

import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import networkx as nx
import numpy as np
import yake
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

import explorer
from benchmarks.harness import fresh_corpus, main, print_table, timed, timed_process
from benchmarks.keywords_gold import TOP, gold_set
from benchmarks.keywords_paper import SETTINGS, reproduce
from explorer.methods.keywords.candidates import batches
from explorer.methods.keywords.degeneracy import core_numbers, truss_numbers
from explorer.methods.keywords.extraction import Options, analyse
from explorer.readers.demos import demo_documents

COMPARED = ("Hulth", "KDD", "Marujo")
SLOW_SAMPLE = 25  # documents of each set for MiniLM, and for texts given one at a time
YAKE_SAMPLE = 200  # demo articles
GRAPH_SAMPLE = 60  # demo articles
MINILM = "Xenova/all-MiniLM-L6-v2"
FROM_RAW_TEXT = """
import sys, explorer, polars
explorer.import_documents([polars.read_parquet(sys.argv[1])], into=sys.argv[2], language="en")
print(len(explorer.keywords(explorer.load(sys.argv[2])).records()))
"""


def by_yake(texts: Sequence[str]) -> list[list[str]]:
    extractor = yake.KeywordExtractor(lan="en", n=3, top=2 * TOP)
    return [[phrase for phrase, _ in extractor.extract_keywords(text)] for text in texts]


def by_tfidf(texts: Sequence[str], longest: int) -> list[list[str]]:
    vectorizer = TfidfVectorizer(ngram_range=(1, longest), stop_words="english")
    weights, phrases = vectorizer.fit_transform(texts), vectorizer.get_feature_names_out()
    return [list(phrases[row.indices[np.argsort(-row.data, kind="stable")[: 2 * TOP]]]) for row in weights]


def minilm() -> Callable[[list[str]], np.ndarray]:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    model = onnxruntime.InferenceSession(hf_hub_download(MINILM, "onnx/model.onnx"), options)
    tokenizer = Tokenizer.from_file(hf_hub_download(MINILM, "tokenizer.json"))
    tokenizer.enable_truncation(256)
    tokenizer.enable_padding()

    def embed(texts: list[str]) -> np.ndarray:
        pieces = tokenizer.encode_batch(texts)
        ids, mask = np.array([p.ids for p in pieces]), np.array([p.attention_mask for p in pieces])
        [states] = model.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})
        vectors = (states * mask[..., None]).sum(axis=1)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    return embed


def by_embedding(text: str, embed: Callable[[list[str]], np.ndarray]) -> list[str]:
    """As KeyBERT does: the runs of one to three words whose embeddings are nearest to the text's."""
    phrases = sorted(
        CountVectorizer(ngram_range=(1, 3), stop_words="english").fit([text]).vocabulary_, key=len
    )
    vectors = np.concatenate([embed(phrases[at : at + 64]) for at in range(0, len(phrases), 64)])
    return [phrases[at] for at in np.argsort(-vectors @ embed([text])[0])[: 2 * TOP]]


def compare_phrases(data: Path) -> None:
    whole: dict[str, list[float]] = {}
    sample: dict[str, list[float]] = {}
    embed = minilm()
    for name in COMPARED:
        gold = gold_set(data, name)
        texts, few = gold.texts, gold.texts[:SLOW_SAMPLE]
        with fresh_corpus(gold.documents, language="en") as corpus:
            ours = [record["keywords"] for record in explorer.keywords(corpus).records()]
        found = {
            "Explorer": ours,
            "YAKE": by_yake(texts),
            "TF-IDF, 1 to 3 words": by_tfidf(texts, 3),
            "TF-IDF, single words": by_tfidf(texts, 1),
        }
        for method, phrases in found.items():
            whole.setdefault(method, []).append(gold.f1(phrases))
        found = {
            "Explorer": ours,
            "Explorer, each text alone": [explorer.keywords(text).records()[0]["keywords"] for text in few],
            "YAKE": found["YAKE"],
            "MiniLM, as KeyBERT": [by_embedding(text, embed) for text in few],
        }
        for method, phrases in found.items():
            sample.setdefault(method, []).append(gold.f1(phrases[:SLOW_SAMPLE]))
    for title, scores in ("all documents", whole), (f"{SLOW_SAMPLE} documents of each set", sample):
        rows = [
            {"method": method}
            | {
                name: f"{value:.1f}"
                for name, value in zip((*COMPARED, "mean"), (*row, np.mean(row)), strict=True)
            }
            | {"times YAKE": f"{np.mean(row) / np.mean(scores['YAKE']):.2f}"}
            for method, row in scores.items()
        ]
        print_table(f"Phrase F1@10, {title}", rows)


def networkx_trusses(graph: nx.Graph) -> None:
    k = 3
    while graph := nx.k_truss(graph, k):
        k += 1


def compare_speed() -> None:
    news = demo_documents("news")
    with tempfile.TemporaryDirectory() as folder:
        news.write_parquet(source := Path(folder) / "news.parquet")
        ours = timed_process([sys.executable, "-c", FROM_RAW_TEXT, source, Path(folder) / "corpus"])
        index = explorer.load(Path(folder) / "corpus").index
        rows = np.sort(np.random.default_rng(0).permutation(index.size)[:GRAPH_SAMPLE])
        graphs = [
            analyse(batch, Options()).hierarchy.graph.adjacency
            for row in rows
            for batch in batches(index, np.array([row]), "Building graphs", lambda batch: batch)
        ]
    texts = (news["title"] + ".\n" + news["text"]).shuffle(seed=0)
    share = texts[:YAKE_SAMPLE].str.len_chars().sum() / texts.str.len_chars().sum()
    theirs = list(map(nx.from_scipy_sparse_array, graphs))
    seconds = {
        f"Keywords of {len(news):,} articles in a new process; YAKE scaled from {YAKE_SAMPLE}": (
            ours.cpu_seconds,
            timed(lambda: by_yake(texts[:YAKE_SAMPLE].to_list())).cpu_seconds / share,
        ),
        f"Core numbers of {GRAPH_SAMPLE} articles; networkx": (
            timed(lambda: [core_numbers(graph) for graph in graphs], repeats=3).cpu_seconds,
            timed(lambda: [nx.core_number(graph) for graph in theirs], repeats=3).cpu_seconds,
        ),
        f"Truss numbers of {GRAPH_SAMPLE} articles; networkx": (
            timed(lambda: [truss_numbers(graph) for graph in graphs], repeats=3).cpu_seconds,
            timed(lambda: [networkx_trusses(graph) for graph in theirs]).cpu_seconds,
        ),
    }
    print_table(
        "CPU seconds",
        [
            {"work": work, "Explorer": a, "peer": b, "times faster": f"{b / a:.1f}"}
            for work, (a, b) in seconds.items()
        ],
    )


def run(data: Path) -> None:
    for name in SETTINGS:
        reproduce(data, name)
    compare_phrases(data)
    compare_speed()


if __name__ == "__main__":
    main(run)
