"""Invented pairs, which teach the judge what labelled pairs hold too few of. They are never scored on.

Each function gives two articles, and perhaps more that would be in the same buckets.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from newsfold.stream.articles.article import Article
from newsfold.stream.copies.headlines import DENYING
from training.editing import NUMBER, Editor, cut, first_sentence, words

Group = list[Article]

SLUG = "the-same-for-both-articles"


def cut_short(e: Editor) -> Group:
    full = e.article(40, 600)
    text = cut(full.text, max(20, round(len(words(full.text)) * e.chance.uniform(0.3, 0.9))))
    title = e.headline_for(text) if e.sometimes(0.25) else full.title
    return [replace(full, title=e.headline() if e.sometimes(0.08) else title), replace(full, text=text)]


def rewrapped(e: Editor) -> Group:
    report = e.article(45, 600)

    def wrap(text: str) -> Article:
        title = e.chance.choice([report.title, e.branded(report.title), e.headline_for(text)])
        byline = f"{e.name(4)}\n" if e.sometimes(0.6) else ""
        return replace(report, title=title, text=f"{byline}{text}\n{e.passage(3, max(4, len(words(text)) // 3))}")

    half = cut(report.text, max(22, len(words(report.text)) // 2))
    return [wrap(report.text), e.chance.choice([report, wrap(report.text), replace(report, text=half)])]


def retitled(e: Editor) -> Group:
    """A snippet whose headline was edited."""
    snippet = e.article(15, 80)
    title, text = words(snippet.title), words(snippet.text)
    for _ in range(e.length(1, 4) if title else 0):
        title[e.chance.randrange(len(title))] = e.chance.choice([" ", e.chance.choice(text), e.passage(1, 1).lower()])
    fits = sum(word.strip().lower() in snippet.text.lower() for word in title) > len(title) / 2
    return [snippet, replace(snippet, title=" ".join(title))] if fits else []


def retouched(e: Editor) -> Group:
    report = e.article(60, 500)
    return [e.retouched(report), e.retouched(replace(report, title=e.branded(report.title)))]


def spun(e: Editor, least: int = 7, most: int = 20) -> Group:
    """With a word in every few replaced, but for its opening."""
    report, every, filler = e.article(100, 400), e.length(least, most), e.passage(1, 1).lower()
    text = (filler if at > 20 and at % every == 0 else word for at, word in enumerate(words(report.text)))
    return [report, replace(report, text="".join(text))]


def reworded(e: Editor) -> Group:
    return spun(e, 4, 5)


def corrected(e: Editor) -> Group:
    report = e.article(26, 180)
    numbers = NUMBER.findall(report.text)
    once = [number for number in numbers if numbers.count(number) == 1]
    wrong = e.chance.choice(once) if once else "12345"
    if not once:
        text, at = words(report.text), e.length(1, 20)
        report = replace(report, text="".join([*text[:at], f" {wrong} ", *text[at:]]))

    def correct(text: str) -> str:
        return NUMBER.sub(lambda found: f"{wrong}5" if found[0] == wrong else found[0], text)

    if e.sometimes(0.3):
        report = replace(report, title=f"{report.title} {wrong}")
    return [report, replace(report, title=correct(report.title), text=correct(report.text))]


def flash(e: Editor) -> Group:
    report = e.article(60, 400)
    line, dateline = first_sentence(report.text), e.name(3) if e.sometimes(0.4) else ""
    title = e.chance.choice(["", "FLASH", line, report.title])
    return [replace(report, text=dateline + report.text), replace(report, title=title, text=line)]


def headline_flash(e: Editor) -> Group:
    """A report's first words, sent as a headline alone."""
    report = e.article(60, 400)
    return [report, Article("", cut(first_sentence(report.text), e.length(13, 18)), "", 0)]


def republished_later(e: Editor) -> Group:
    report = e.article(150, 800)
    return [report, e.later(e.retouched(report), 30, 2000)]


def copy_among_pages(e: Editor) -> Group:
    footer, report = e.passage(30, 160), e.article(40, 300)
    pages = [replace(page, text=f"{page.text}\n{footer}") for page in (report, e.article(20, 200), e.article(20, 200))]
    return [pages[0], replace(report, text=f"{report.text}\n{e.passage(5, 60)}"), *pages[1:]]


def headline_dressed(e: Editor) -> Group:
    title = e.headline()
    prefixed = e.chance.choice(["{}: {}", "[{}] {}"]).format(e.name().strip(), title)
    dressed = e.chance.choice([e.branded(title), e.branded(title), prefixed, e.branded(prefixed)])
    other = e.chance.choice([title, e.branded(title)])
    return [Article("", dressed, "", 0, source="a"), Article("", other, "", 0, source="b")]


def headline_padded(e: Editor) -> Group:
    """With a filler word more."""
    title = words(cut(e.headline(), e.length(5, 14)))
    filler = min(words(NUMBER.sub("", e.passage(4, 4))) or [""], key=lambda word: abs(len(word) - 2)).lower()
    at = e.chance.randrange(1, len(title))
    padded = "".join(
        [*title[:at], "" if {filler.strip(), *filler} & set(DENYING.split()) - {"t"} else f" {filler} ", *title[at:]]
    )
    return [Article("", padded, "", 0, source="a"), Article("", "".join(title), "", 0, source="b")]


def moved_page(e: Editor) -> Group:
    """An item that its site has moved to a later date, perhaps with a small change."""
    item = Article("", e.headline(), "", 0) if e.sometimes(0.4) else e.article(12, 70)
    again = e.retouched(item) if item.text and e.sometimes(0.4) else item
    return _under_one_slug(item, e.later(again, 8, 150))


def daily_page(e: Editor) -> Group:
    """A show or a column that has one slug every day, and either one blurb or one headline."""
    one, other = e.article(12, 70), e.later(e.article(12, 70), 20, 150)
    if e.sometimes(0.6):
        return _under_one_slug(replace(one, title=e.headline()), replace(other, text=one.text))
    return _under_one_slug(one, replace(other, title=one.title))


def _under_one_slug(*articles: Article) -> Group:
    return [replace(one, source="a", url=f"https://a.example/{day}/{SLUG}") for day, one in enumerate(articles)]


def one_footer(e: Editor) -> Group:
    pages, shared = [e.article(size, size + 8) for size in [e.length(11, 100)] * e.length(2, 4)], e.passage(50, 300)
    if e.sometimes(0.3):  # A list of the most read, which names these too.
        shared = f"{shared} {' '.join(page.title for page in pages)} {e.passage(10, 60)}"
    layout = "{0}\n{1}" if e.sometimes(0.75) else "{1}\n{0}"
    titled = e.sometimes(0.6)
    return [replace(page, title=page.title * titled, text=layout.format(page.text, shared)) for page in pages]


def one_notice(e: Editor) -> Group:
    """A cookie notice in place of every text, under headlines of one pattern that fit it only by chance."""
    notice = e.passage(30, 260)
    pattern = words(e.passage(2, 6))
    by_chance = words(notice[:400].lower())
    pattern[1:1] = e.chance.sample(by_chance, len(pattern) // 2)
    layout = e.chance.choice(["{0}{1}", "{0}{1}", "{1} {0}", "{1} {0}{2}"])
    titles = (layout.format(e.name(), " ".join(pattern), e.chance.choice(by_chance)) for _ in range(e.length(2, 6)))
    return [Article("", title, notice, 0) for title in titles]


def one_blurb(e: Editor) -> Group:
    """A series' description in place of every text."""
    blurb = e.passage(15, 200)
    series = e.chance.choice(["", cut(blurb, 3).strip() + ": ", cut(blurb, 2), e.passage(1, 4)])
    titles = [cut(e.headline(), e.length(3, 10)) for _ in range(e.length(2, 5))]
    first, second, *rest = (Article("", series + title, blurb, 0) for title in titles)
    if e.sometimes(0.5):  # One may fit it by chance.
        return [replace(first, title=series + e.headline_for(blurb)), e.later(second, 24, 400), *rest]
    return [first, e.later(second, 20, 400) if e.sometimes(0.5) else second, *rest]


def digest(e: Editor) -> Group:
    items = [e.article(size, size + 20) for size in [e.length(25, 160)] * 3]
    held = e.chance.choice(items[1:])
    listed = " ".join(cut(item.title, 3) for item in items)
    title = e.chance.choice(["", e.name(), listed, listed, held.title, *(item.title for item in items)])
    teaser = e.chance.choice(["", "", cut(held.title, 3) + " "])
    return [Article("", title, teaser + "\n\n".join(item.text for item in items), 0), held]


def other_name(e: Editor) -> Group:
    """A template, filled in for another company or place."""
    form = e.article(12, 140)
    text, title = words(form.text), words(cut(form.title, 6))
    places = [0] if e.sometimes(0.5) else [e.chance.randrange(min(len(text) - 3, 15))]
    places += e.chance.sample(range(len(text)), len(text) // 45)
    in_title, at = e.sometimes(0.65), e.chance.choice([0, len(title)])
    in_text = not in_title or len(text) > 20 or e.sometimes(0.5)
    if not in_text:  # A row of figures leaves it to the headline to say whom it is about.
        text, title = text[: e.length(6, 20)], words(e.passage(2, 4))
    if not in_title and len(text) > 100:
        return []

    def filled(name: str) -> Article:
        own = "".join(f"{name}{word.lower()}" if in_text and n in places else word for n, word in enumerate(text))
        return replace(form, title="".join([*title[:at], f" {name}" * in_title, *title[at:]]), text=own)

    one, other = filled(e.name()), filled(e.name())
    return [one, replace(other, text=f"{other.text} {e.passage(40, 150)}") if e.sometimes(0.15) else other]


def other_flash(e: Editor) -> Group:
    """A flash, and a report that opens in the same formula about someone else."""
    report = e.article(60, 200)
    formula, subject = cut(report.text, e.length(10, 25)), cut(report.title, e.length(1, 4))
    one, other = e.name(), e.name()
    return [
        Article("", f"{subject} {one}", f"{formula} {one}", 0),
        Article("", f"{subject} {other}", f"{formula} {other} {report.text[len(formula) :]}", 0),
    ]


def other_figures(e: Editor) -> Group:
    report = e.article(15, 140)
    count = len(NUMBER.findall(report.text))
    changed = set(e.chance.sample(range(count), e.chance.randint(count // 2 + 1, count))) if count > 1 else set()
    places = iter(range(count))
    text = NUMBER.sub(lambda found: e.other_number(found) if next(places) in changed else found[0], report.text)
    return [report, replace(report, text=text)] if changed else []


def other_caption(e: Editor) -> Group:
    text, at = words(e.article(35, 60).text), e.chance.randint(6, 14)
    captions = (f"{text[0]} {n} {''.join(text[1:at])} {e.passage(5, 9)}{''.join(text[at:])}" for n in (11, 12))
    return [Article("", "", caption, 0) for caption in captions]


def next_instalment(e: Editor) -> Group:
    title, number = cut(e.headline(), e.length(3, 14)), e.chance.randint(1, 900)
    layout = e.chance.choice(["{0} {1}", "{0} {1}", "{1} {0}", "{0} {1} " + e.passage(1, 6)])
    blurb = e.chance.choice(["", "", e.passage(10, 200), f"{title} {{}} {e.passage(8, 25)}".replace("{ ", "")])
    one, other = (
        Article("", layout.replace("{0}", title).replace("{1}", str(n)), blurb.replace("{}", str(n)), 0)
        for n in (number, number + 1)
    )
    return [one, e.later(other, 8, 200) if "{}" in blurb or e.sometimes(0.5) else other]


def headline_changed(e: Editor) -> Group:
    """One word that matters is another, or the headline is denied."""
    title = words(e.headline())
    at = max(e.chance.sample(range(len(title)), 3), key=lambda place: len(title[place].strip()))
    name = e.name(1) if title[at][0].isupper() else e.name(1).lower()
    word = f"{e.chance.choice(DENYING.split())} {title[at]}" if e.sometimes(0.3) else name
    titles = ["".join(title), "".join([*title[:at], " ", word, *title[at + 1 :]])]
    if e.sometimes(0.15):
        titles = [f"{e.name().strip()}: {titles[0]}" for _ in titles]
    return [Article("", e.branded(own) if e.sometimes(0.3) else own, "", 0) for own in titles]


def one_headline(e: Editor) -> Group:
    title, footer = cut(e.headline(), e.length(2, 6)), e.passage(30, 160) if e.sometimes(0.7) else ""
    one, other = (Article("", title, f"{e.article(30, 200).text}\n{footer}", 0) for _ in range(2))
    return [one, e.later(other, 10, 100)]


def moved_on(e: Editor) -> Group:
    """One report's first words and background, around other news."""
    background = e.article(70, 160)
    start, rest = cut(background.text, 12), "".join(words(background.text)[30:])
    subject, size = cut(background.title, 2), max(20, len(words(rest)) // 2)
    openings = [e.article(size, size + 10) for _ in range(2)]
    return [Article("", f"{subject} {e.headline_for(own.text)}", f"{start}{own.text} {rest}", 0) for own in openings]


class Invention(NamedTuple):
    make: Callable[[Editor], Group]
    copies: float  # The share that count as copies.
    untitled: float = 0  # The share that lose their headlines.
    times: int = 1


INVENTIONS = (
    *(Invention(make, 1, 0.25) for make in (cut_short, rewrapped, retouched, flash)),
    Invention(corrected, 1, 0.4, times=2),
    *(Invention(make, 1, 0.25) for make in (republished_later, copy_among_pages)),
    *(Invention(make, 1) for make in (spun, retitled, headline_flash, headline_dressed, moved_page)),
    Invention(headline_padded, 1, times=2),
    *(Invention(make, 0, 0.25) for make in (digest, other_name, other_figures)),
    *(Invention(make, 0) for make in (one_headline, other_caption)),
    *(Invention(make, 0) for make in (next_instalment, headline_changed, other_flash, daily_page)),
    *(Invention(make, 0, times=2) for make in (one_footer, one_notice, one_blurb)),
    # These are doubtful on purpose, and left for `--strictness` to decide.
    Invention(moved_on, 0.35, times=2),
    Invention(reworded, 0.65),
)


def invent(articles: Sequence[Article], seed: str, each: int) -> Iterator[tuple[str, bool, Group]]:
    """About `each` groups of every kind: its name, whether its first two are copies, and its articles."""
    e = Editor(articles)
    for make, copies, untitled, times in INVENTIONS:
        e.chance.seed(seed + make.__name__)  # So that a change to one kind leaves the others as they were.
        for _ in range(each * times):
            group = make(e)
            if e.sometimes(untitled):
                group = [replace(article, title="") for article in group]
            if len({(article.title, article.text, article.url) for article in group[:2]}) == 2:
                yield make.__name__, e.sometimes(copies), _circulated(e, group)


def _circulated(e: Editor, group: Group) -> Group:
    """With times and sources that say nothing of the verdict, where the invention has set none."""
    first, second, *rest = group
    if not second.published_at and e.sometimes(0.6):
        second = e.later(second, 1, 16)
    sources = e.chance.choice([("", ""), (first.source or "a", second.source or e.chance.choice("ab"))])
    return [replace(first, source=sources[0]), replace(second, source=sources[1]), *rest]
