"""Invented streams of posts, in which it is known who leads and what breaks out."""

from datetime import datetime, timedelta

import numpy as np

START = datetime(2021, 1, 1)
LEADERS = {"cloud": ["ada", "ben", "cy"], "farm": ["dot", "eve", "fay"]}
CROWD = [f"user{number}" for number in range(64)]


def word(prefix, number):
    return prefix + "".join("bcdfghklmn"[int(digit)] + "o" for digit in str(number))


def day(number):
    return (START + timedelta(days=number)).date().isoformat()


def columns(posts):
    """Documents from (day, author, text), spread over the hours of each day."""
    hours = np.random.default_rng(0).integers(0, 24 * 60, len(posts))
    return {
        "id": [f"p{number}" for number in range(len(posts))],
        "date": [
            START + timedelta(days=post[0], minutes=int(at)) for post, at in zip(posts, hours, strict=True)
        ],
        "authors": [post[1] for post in posts],
        "text": [post[2] for post in posts],
    }


def chatter(days, *, seed=0):
    """Every author's daily post on everyday things."""
    random, authors = np.random.default_rng(seed), [*CROWD, *LEADERS["cloud"], *LEADERS["farm"]]
    return [
        (today, author, ", ".join(word("chat", number) for number in random.integers(0, 30, 2)))
        for today in range(days)
        for author in authors
    ]


def planted(days, *, beside=True):
    """Each day one domain's leaders name a new word, which the crowd takes up two days later.

    Twenty other trios name a word in just the same way, and nothing comes of it: only the authors tell them
    apart. With `beside`, all mention the domain's last breakout too.
    """
    random, posts = np.random.default_rng(1), chatter(days)
    for today in range(20, days):
        domain = list(LEADERS)[today % 2]
        context = f", {word(domain, today - 4)}" * beside
        trios = [LEADERS[domain], *random.permutation(CROWD)[:60].reshape(20, 3).tolist()]
        for number, trio in enumerate(trios):
            new = word("dud", 100 * today + number) if number else word(domain, today)
            posts += [(today, author, f"{new}{context}, {at}") for at, author in enumerate(trio)]
        posts += [
            (today + 2, author, f"{word(domain, today)}, {author[4:]}") for author in CROWD[today % 40 :][:20]
        ]
    return sorted((post for post in posts if post[0] < days), key=lambda post: post[0])
