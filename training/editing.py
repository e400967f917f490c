"""Ways to change real articles, in any script, from which pairs with a known verdict are invented."""

import random
import re
from collections.abc import Sequence
from itertools import islice

from msgspec.structs import replace

from newsfold.stream.articles.article import Article
from newsfold.stream.copies.titles import title_parts

HOUR = 3_600_000
DRAWN_FROM = 4000  # Articles of a corpus.
BYTES_A_WORD = 7
HEADLINE_ONLY_SHARE, SNIPPET_WORDS = 0.4, (15, 60)
# A word with what follows it. Two Han characters stand for one.
_WORD = re.compile(r"(?:[\u4e00-\u9fff]{1,2}|[^\W\u4e00-\u9fff]+(?:[.,]\d+)*)\W*")
_SENTENCE_END = re.compile(r"[.!?]\W*\s$|[。！？]")
NUMBER = re.compile(r"\d+")


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def cut(text: str, count: int) -> str:
    return "".join(word[0] for word in islice(_WORD.finditer(text), count))


def first_sentence(text: str) -> str:
    """At least 8 words of it, and at most 35."""
    start = words(text[:700])[:35]
    ends = (at + 1 for at, word in enumerate(start) if at >= 7 and _SENTENCE_END.search(word))
    return "".join(start[: next(ends, len(start))])


def shorten(articles: Sequence[Article], seed: str) -> list[Article]:
    """A corpus as a headline feed would send it. `extra_pairs.tsv` has verdicts on the very texts that this makes."""
    chance = random.Random(seed)
    lengths = (0 if chance.random() < HEADLINE_ONLY_SHARE else chance.randint(*SNIPPET_WORDS) for _ in articles)
    return [replace(article, text=cut(article.text, length)) for article, length in zip(articles, lengths, strict=True)]


class Editor:
    """Draws articles from one corpus, and makes the changes that publishers make."""

    def __init__(self, articles: Sequence[Article]) -> None:
        self.chance = random.Random(0)
        some = self.chance.sample(articles, min(len(articles), DRAWN_FROM))
        self._articles = [article for article in some if len(words(article.text[:400])) >= 20]
        self._headlines = [parts[1] for a in some if (parts := title_parts(a.title)) and len(words(parts[1])) >= 5]

    def sometimes(self, share: float) -> bool:
        return self.chance.random() < share

    def length(self, least: int, most: int) -> int:
        """As often under the geometric mean as over it."""
        return round(least * (most / least) ** self.chance.random())

    def article(self, least: int, most: int) -> Article:
        """A report, cut to between these numbers of words if it has them, with a headline and a date."""
        wanted = self.length(least, most)
        drawn = self.chance.choices(self._articles, k=8)
        found = next((one for one in drawn if len(one.text.encode()) >= BYTES_A_WORD * wanted), drawn[0])
        text = cut(found.text, wanted)
        return Article("", found.title or self.headline_for(text), text, 0)

    def headline(self) -> str:
        return self.chance.choice(self._headlines) if self._headlines else self.headline_for(self.passage(20, 30))

    def headline_for(self, text: str) -> str:
        """Another headline, mostly from the words that the text opens with."""
        start = words(text[:600])[:40]
        picked = sorted(self.chance.sample(range(len(start)), min(len(start), self.chance.randint(3, 7))))
        return "".join([*(start[at] for at in picked), " ", self.passage(1, 4)])

    def passage(self, least: int, most: int) -> str:
        """Words from the middle of some article, to stand for a footer, a byline or a site's name."""
        wanted, found = self.length(least, most), list[str]()
        while len(found) < wanted:
            some = words(self.chance.choice(self._articles).text[: 300 + 12 * wanted])
            found += some[self.chance.randrange(len(some) // 2) :]
        return "".join(found[:wanted]).rstrip() + " "

    def name(self, most: int = 2) -> str:
        """Rare words, capitalized."""
        found = sorted(words(NUMBER.sub("", self.passage(40, 40))), key=len)[-12:] or ["Name"]
        picked = [re.sub(r"\W", "", word).title() for word in self.chance.choices(found, k=self.length(1, most))]
        return " ".join(picked) + " "

    def branded(self, title: str) -> str:
        """With a site's name after it."""
        names = [self.name(3) for _ in range(self.chance.choice([1, 1, 1, 2, 3]))]
        return self.chance.choice([" - ", " | "]).join([title, *names])

    def other_number(self, number: re.Match[str]) -> str:
        return str(int(number[0][:9]) + self.chance.randint(1, 9))

    def retouched(self, article: Article) -> Article:
        """With a few of the words that its headline lacks dropped, added or replaced."""
        text = words(article.text)
        for _ in range(self.chance.randint(1, 1 + len(text) // 30)):
            at = self.chance.randrange(len(text))
            if text[at].strip().lower() not in article.title.lower() and not NUMBER.search(text[at]):
                filler = self.passage(1, 1).lower()
                text[at] = self.chance.choice(["", filler, f"{text[at]} {filler}"])
        return replace(article, text="".join(text))

    def later(self, article: Article, least_hours: int, most_hours: int) -> Article:
        return replace(article, published_at=self.length(least_hours, most_hours) * HOUR)
