import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.text.hashing import number_keys
from explorer.text.languages import LANGUAGES, language
from explorer.text.tokens import LONGEST_SENTENCE, tokenize
from explorer.text.words import Kind, describe


def sentences(text):
    cut = tokenize(pl.Series([text]))
    bounds = zip(cut.sentence_starts, cut.sentence_starts[1:], strict=False)
    return [" ".join(cut.forms.gather(cut.ids[first:end])) for first, end in bounds]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Mr. J. Smith's co-op left the U.S. at 12:30. It rained.",
            ["Mr. J. Smith 's co-op left the U.S. at 12:30 .", "It rained ."],
        ),
        ('"Why?" she asked. "Go." He went.', ['" Why ? " she asked .', '" Go . "', "He went ."]),
        ("they said.The end", ["they said .", "The end"]),
        ("a line that was\r\nwrapped\r\n\r\nand another", ["a line that was wrapped", "and another"]),
        ("LONDON (Wire) - Prices rose.", ["LONDON ( Wire ) -", "Prices rose ."]),
        (
            "We’ll see https://a.example/b?c=1 &amp; #Now @me",
            ["We'll see https://a.example/b?c=1 &amp; #Now @me"],
        ),
        ("l'Europe et O'Brien", ["l ' Europe et O'Brien"]),
        ("cafe\u0301 ﬁne hy\xadphen", ["café fine hyphen"]),
        ("हिन्दी भाषा। ठीक", ["हिन्दी भाषा ।", "ठीक"]),
        ("F\ufffd\ufffdin didn\ufffdt", ["F\ufffd\ufffdin didn \ufffd t"]),
        ("", []),
    ],
)
def test_tokens_and_sentences(text, expected):
    assert sentences(text) == expected


def test_a_text_without_stops_is_still_cut():
    assert [len(s.split()) for s in sentences("word " * (LONGEST_SENTENCE + 5))] == [LONGEST_SENTENCE, 5]


@given(
    st.lists(
        st.text(st.sampled_from("aB1 .,:/'’-—&#@;?\"\né字😀") | st.characters(codec="utf-8"), max_size=30),
        min_size=1,
        max_size=4,
    )
)
def test_tokens_tile_each_text_and_ignore_its_neighbours(texts):
    together = tokenize(pl.Series(texts))
    data = "".join(texts).encode()
    pieces = [data[start:end].decode() for start, end in zip(together.starts, together.ends, strict=True)]
    letters = lambda parts: [c for c in "".join(parts) if c.isalpha()]  # noqa: E731
    assert letters(pieces) == letters(texts)
    assert (together.starts[1:] >= together.ends[:-1]).all()
    alone = [tokenize(pl.Series([text])) for text in texts]
    assert together.forms.gather(together.ids).to_list() == [
        f for cut in alone for f in cut.forms.gather(cut.ids)
    ]
    assert np.diff(together.text_sentences).tolist() == [cut.text_sentences[-1] for cut in alone]


def test_keys_are_numbered_as_a_dict_would():
    keys = np.random.default_rng(0).integers(0, 30_000, 100_000).astype(np.uint64)
    known = {}
    ids, firsts = number_keys(keys)
    assert ids.tolist() == [known.setdefault(key, len(known)) for key in keys.tolist()]
    assert keys[firsts].tolist() == list(known)


def test_kinds_of_forms():
    kinds = {
        "Floods": Kind.WORD,
        "#flood": Kind.WORD,
        "U.N.": Kind.WORD,
        "G20": Kind.WORD,
        "don't": Kind.STOP,
    }
    kinds |= {"e.g.": Kind.STOP, "1,000": Kind.NUMBER, "21st": Kind.NUMBER, "&amp;": Kind.PUNCTUATION}
    kinds |= {"https://a.example/b": Kind.LINK, "site.org": Kind.LINK, "@me": Kind.HANDLE}
    described = describe(pl.Series(list(kinds)), language("en"))
    assert described["kind"].to_list() == list(kinds.values())
    assert described["stem"][:3].to_list() == ["flood", "flood", "un"]


@pytest.mark.parametrize("code", LANGUAGES)
def test_each_language_says_what_it_lacks(code):
    assert bool(language(code).stop_words) == (code != "other")
    assert bool(language(code).lacks) == (code not in ("en", "de"))
