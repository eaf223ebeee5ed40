"""Who was early: the leaders of each breakout, the trust they earn, and their standing in each domain."""

import numpy as np
from scipy.sparse import csc_array

from explorer.arrays import best, owners, top_of_each
from explorer.methods.trends.domains import Domains
from explorer.methods.trends.history import Standing
from explorer.methods.trends.memory import KEY, Diary
from explorer.methods.trends.stream import Stream
from explorer.methods.trends.trust import DECAY, Ledger, Links, pair, unpair
from explorer.methods.trends.window import Window

_DOMAINS_KEPT, _LEADERS_KEPT, _SUBJECTS_KEPT, _BACKERS_KEPT = 8, 8, 4, 5
_PRIOR_POSTS = 10
_TIDIED_EVERY = 50  # cycles


class Leaders:
    KEPT = (
        "domains",
        "ledger",
        "unspilled",
        "unpunished",
        "tallies",
        "leads",
        "standings",
        "subjects",
        "backers",
    )

    def __init__(self, stream: Stream) -> None:
        self.stream, self.domains = stream, Domains()
        self.ledger, self.unspilled, self.unpunished = Ledger(), Ledger(spill=0), Ledger(penalty=0)
        self.tallies = np.zeros((2, 0))  # by author, fading: breakouts led, and posts that could have led one
        self.leads = Diary(key=KEY, author=np.int32, post=np.int64)
        self.standings = Diary(domain=np.int32, author=np.int32, trust=np.float32)
        self.subjects = Diary(domain=np.int32, key=KEY)
        self.backers = Diary(key=KEY, author=np.int32, through=KEY, trust=np.float32)

    def advance(
        self, window: Window, watched: Standing, hot: np.ndarray, held: csc_array, elapsed: int
    ) -> None:
        """Fade trust, cluster the `hot` phrases by the posts `held`, settle predictions, reward leaders."""
        cycle, settings, keys = window.cycle, self.stream.settings, watched.keys[hot]
        self.domains.update(keys, held, settings.domains)
        is_old = window.ages > 1
        phrases = owners(held.indptr)
        early = watched.is_new[hot][phrases] & (is_old & window.is_original)[held.indices]
        which, authors = window.signers(held.indices[early])
        phrases, posts = phrases[early][which], window.posts[held.indices[early][which]]
        pairs, firsts = np.unique(pair(self.domains.numbers(keys)[phrases], authors), return_index=True)
        by_time = np.argsort(posts, kind="stable")
        self.leads.write(cycle, key=keys[phrases[by_time]], author=authors[by_time], post=posts[by_time])
        size = max(self.tallies.shape[1], window.signers(np.arange(len(is_old)))[1].max(initial=-1) + 1)
        written = np.bincount(window.signers(np.flatnonzero(is_old))[1], minlength=size)
        faded = np.zeros((2, size))
        faded[:, : self.tallies.shape[1]] = self.tallies * DECAY**elapsed
        self.tallies = faded + [np.bincount(authors[firsts], minlength=size), written]
        for ledger in self.ledger, self.unspilled, self.unpunished:
            ledger.trust.fade(DECAY**elapsed)
            ledger.settle(cycle, settings.horizon, watched.keys[watched.is_hot], self.domains.mates)
            ledger.credit(pairs, written[authors[firsts]] ** -0.5, self.domains.mates)
        if cycle % _TIDIED_EVERY == 0:
            ledgers = self.ledger, self.unpunished
            in_use = [pairs for one in ledgers for pairs in (one.trust.keys, one.stakes.rows["pair"])]
            self.domains.forget_mates(unpair(np.concatenate(in_use))[0])
        self._rank(cycle)

    def earliness(self, authors: np.ndarray) -> np.ndarray:
        """Breakouts led per post, against that of all authors, whatever the domain."""
        usual = (self.tallies[0].sum() + 1) / (self.tallies[1].sum() + 1)
        led, written = self.tallies[:, authors]
        return (led / usual + _PRIOR_POSTS) / (written + _PRIOR_POSTS)

    def links(self, window: Window, candidates: np.ndarray) -> Links:
        places = window.find(self.domains.keys)
        return window.links(candidates, places[places >= 0], np.flatnonzero(places >= 0))

    def beliefs(self, cycle: int, links: Links) -> dict[str, np.ndarray]:
        """Let each ledger make its predictions. Returns the belief in each candidate, by method."""
        phrases, authors = unpair(links.pairs)
        present, which = np.unique(authors, return_inverse=True)
        strangers = np.random.default_rng(abs(cycle)).permutation(present)[which]
        return {
            "trust": self.ledger.predict(cycle, links),
            "trust, equal for all": links.belief(np.ones(len(phrases), np.float32)),
            "trust, shuffled": links.belief(self.ledger.trust[pair(phrases, strangers)]),
            "trust without spill-over": self.unspilled.predict(cycle, links),
            "trust without penalty": self.unpunished.predict(cycle, links),
        }

    def explain(self, window: Window, links: Links, chosen: np.ndarray, held: csc_array) -> None:
        """Note who stands behind the chosen candidates: by the trust they lend, then by being early often."""
        candidates, pairs, amounts = links.contributions(self.ledger.trust[links.pairs], chosen)
        phrases, authors = unpair(pairs)
        which, users = window.signers(held.indices)
        candidates = np.concatenate([candidates, chosen[owners(held.indptr)[which]]])
        through = np.concatenate([self.domains.keys[phrases], np.zeros(len(users), KEY)])
        authors, amounts = np.concatenate([authors, users]), np.concatenate([amounts, np.zeros(len(users))])
        order = np.argsort(-amounts, kind="stable")
        _, firsts, backer = np.unique(
            pair(candidates, authors)[order], return_index=True, return_inverse=True
        )
        lent, firsts = np.bincount(backer, amounts[order]), order[firsts]
        kept = top_of_each(candidates[firsts], _BACKERS_KEPT, -self.earliness(authors[firsts]), -lent)
        at = firsts[kept]
        keys = links.candidates[candidates[at]]
        self.backers.write(window.cycle, key=keys, author=authors[at], through=through[at], trust=lent[kept])

    def _rank(self, cycle: int) -> None:
        """Note the most trusted domains, with their leaders and their main phrases."""
        amounts, homes = self.ledger.trust.amounts, self.domains.homes
        if not len(amounts):
            return
        phrases, authors = unpair(self.ledger.trust.keys)
        by_phrase = np.bincount(phrases, amounts, len(homes))
        domains = best(np.bincount(homes, by_phrase), _DOMAINS_KEPT)
        places = np.full(len(homes), -1)
        places[domains] = np.arange(len(domains))
        places, size = places[homes], self.tallies.shape[1]
        trust = np.bincount((places[phrases] + 1) * size + authors, amounts, (len(domains) + 1) * size)[size:]
        # Sorting by two keys is slow, so first drop those who are behind in their domain.
        enough = np.sort(trust.reshape(-1, size))[:, -min(size, _LEADERS_KEPT)].repeat(size)
        cells = np.flatnonzero((trust >= enough) & (trust > 0))
        cells = cells[top_of_each(cells // size, _LEADERS_KEPT, -trust[cells])]
        self.standings.write(cycle, domain=domains[cells // size], author=cells % size, trust=trust[cells])
        inside = np.flatnonzero(places >= 0)
        inside = inside[
            top_of_each(places[inside], _SUBJECTS_KEPT, -by_phrase[inside], homes[inside] != inside)
        ]
        self.subjects.write(cycle, domain=homes[inside], key=self.domains.keys[inside])
