"""Faults that users of similar tools have met, through the real pipeline with default settings."""

import itertools
import random
import unicodedata

import pytest

from tests.harness import Feed
from tests.stream.copies.reports import (
    COOKIE_NOTICE,
    FERRY,
    GOALKEEPER,
    LANGUAGES,
    LIBRARY,
    MOST_READ,
    ORCHARD,
    REPORTS,
    SIMPLIFIED,
    TRADITIONAL,
)

FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")


@pytest.fixture
def results(redis_url):
    """The results, in order, of articles given as (headline, text) or (headline, text, date)."""

    def run(articles, batch_size=500, **settings):
        fields = ("title", "text", "published_at")
        records = [{"id": str(n), **dict(zip(fields, article, strict=False))} for n, article in enumerate(articles)]
        feed = Feed(redis_url, **settings)
        feed.send(records, batch_size)
        found = feed.results(record["id"] for record in records)
        return [found[record["id"]] for record in records]

    return run


@pytest.fixture
def clusters(results):
    """Each article's cluster, numbered by first appearance."""

    def run(articles, **options):
        numbers = {}
        return [numbers.setdefault(result.cluster_id, len(numbers)) for result in results(articles, **options)]

    return run


def cut(report, words):
    return report[0], " ".join(report[1].split()[:words])


def apart(articles):
    return list(range(len(articles)))


@pytest.mark.parametrize("notice", [COOKIE_NOTICE[:120], COOKIE_NOTICE, f"{COOKIE_NOTICE} {MOST_READ}"], ids=len)
@pytest.mark.parametrize("headlines", ["written", "numbered"])
def test_a_cookie_notice_in_place_of_the_body_joins_nothing(clusters, notice, headlines):
    who = ["Council", "Hospital", "Airline", "University", "Union", "Your bank"]
    what = ["cuts jobs", "names new chief", "wins privacy appeal", "faces inquiry", "opens site in the north"]
    written = [" ".join(words) for words in itertools.product(who, what)]
    titles = written if headlines == "written" else [f"Local story number {n}" for n in range(30)]
    articles = [(title, notice) for title in titles]
    assert clusters(articles) == apart(articles)


@pytest.mark.parametrize("words", [14, 30, 60, 120])
@pytest.mark.parametrize("titled", [True, False])
@pytest.mark.parametrize("lists_them", [True, False])
def test_reports_over_one_most_read_list_are_apart(clusters, words, titled, lists_them):
    footer = " ".join([MOST_READ, *(title for title, _ in REPORTS if lists_them), COOKIE_NOTICE])
    articles = [(report[0] if titled else "", f"{cut(report, words)[1]}\n{footer}") for report in REPORTS]
    assert clusters(articles, batch_size=1) == apart(articles)


def test_reports_under_one_cookie_notice_are_apart(clusters):
    articles = [(title, f"{COOKIE_NOTICE}\n{text}") for title, text in (cut(report, 25) for report in REPORTS)]
    assert clusters(articles) == apart(articles)


def test_a_copy_is_found_among_pages_that_share_its_footer(clusters):
    pages = [(title, f"{text}\n{MOST_READ}") for title, text in REPORTS]
    assert clusters([*pages, (FERRY[0], f"{FERRY[1]}\n{COOKIE_NOTICE}")]) == [0, 1, 2, 3, 0]


@pytest.mark.parametrize("headline", ["Morning briefing", "Your daily morning news briefing"])
@pytest.mark.parametrize("footer", ["", COOKIE_NOTICE, MOST_READ], ids=len)
def test_one_headline_over_different_bodies_is_apart(clusters, headline, footer):
    articles = [(headline, f"{text} {footer}", f"2026-03-0{day}") for day, (_, text) in enumerate(REPORTS, 1)]
    assert clusters(articles) == apart(articles)


@pytest.mark.parametrize("texts", [("Rates rise", "Rates fall"), ("Yes", "No"), ("地震", "地铁"), ("Up 5", "Up 6")])
def test_texts_shorter_than_a_shingle_join_only_their_like(clusters, texts):
    assert clusters([("", text) for text in texts * 2]) == [0, 1, 0, 1]


@pytest.mark.parametrize("report", REPORTS, ids=lambda report: report[0])
@pytest.mark.parametrize("words", [50, 90, 150])
@pytest.mark.parametrize("order", [1, -1])
def test_a_cut_copy_and_a_rewrapped_one_join_the_full_article(clusters, report, words, order):
    title, text = full = cut(report, words)
    half = cut(full, len(text.split()) // 2)
    rewrapped = (
        f"What we know: {' '.join(title.split()[1:3])} in the news",
        f"By Dana Whitlock, Staff Writer\n{text}\nCopyright The Evening Courier. Sign up for our daily newsletter.",
    )
    assert clusters([full, half, rewrapped][::order]) == [0, 0, 0]


def test_copies_that_name_their_sites_are_together(clusters):
    title, text = cut(FERRY, 70)
    sites = ["Courier", "Gazette", "Herald"]
    assert clusters([(f"{title} - {site}", f"From the {site}\n{text}\n© {site}") for site in sites]) == [0, 0, 0]


def test_headlines_without_text_are_not_joined_for_being_empty(clusters):
    headlines = [(title, None) for title, _ in REPORTS]
    assert clusters([*headlines, ("🎉", None), ("", "…"), headlines[0]]) == [0, 1, 2, 3, 4, 5, 0]


@pytest.mark.parametrize("position", range(4))
@pytest.mark.parametrize("words", [30, 70, 150])
@pytest.mark.parametrize("headline", ["Evening digest", "Ferry returns, frost ruins blossom, lost map found", ""])
def test_a_digest_does_not_join_the_reports_it_holds(clusters, position, words, headline):
    reports = [cut(report, words) for report in (FERRY, ORCHARD, LIBRARY)]
    digest = (headline, "\n\n".join(text for _, text in reports))
    found = clusters([*reports[:position], digest, *reports[position:]])
    del found[position]
    assert len(set(found)) == 3


@pytest.mark.parametrize("position", range(4))
@pytest.mark.parametrize("featured", range(3))
def test_a_digest_under_one_report_s_headline_does_not_bridge(clusters, position, featured):
    # The first report fits a little of every headline.
    reports = [(FERRY[0], f"Late apple deliveries, once lost behind shelves, resume. {FERRY[1]}"), ORCHARD, LIBRARY]
    digest = (reports[featured][0], "\n\n".join(text for _, text in reports))
    found = clusters([*reports[:position], digest, *reports[position:]])
    del found[position]
    assert len(set(found)) == 3


def test_a_half_under_its_own_headline_joins_a_report_with_a_vague_one(clusters):
    assert clusters([("Good news for travellers at last", FERRY[1]), cut(FERRY, 68)]) == [0, 0]


def test_a_story_that_has_moved_on_is_apart_from_its_background(clusters):
    opening = "On Monday morning the harbour ferry between Marlow Quay and Sandy Point"
    background = " ".join(FERRY[1].split(". ")[1:5])
    earlier = (
        "Harbour ferry sails again, mayor cuts ribbon",
        f"{opening} sails again, once the mayor cuts a ribbon on the slipway. Bunting is already up along the front, "
        f"where cafes plan to open at dawn for what they hope will be their busiest day in months. {background}",
    )
    later = (
        "Harbour ferry stranded by engine failure",
        f"{opening} was stranded in midstream by an engine failure, and a tug had to tow it back. Nobody was hurt, "
        f"but the coastguard has opened an inquiry and wants a written account from the captain. {background}",
    )
    assert clusters([earlier, later]) == [0, 1]
    assert clusters([earlier, later], strictness="loose") == [0, 0]


def test_captions_of_one_series_are_apart(clusters):
    caption = (
        "Wire photo {0}, Northport, 6 May 2026. Redfield win the cup. {1} during the final at the county ground. "
        "The home side won 3 to 0 on penalties in front of 9,000 people, and took the trophy for the first time in "
        "a generation. Picture by the sports desk."
    )
    scenes = ["The coach shouts from the bench", "A defender heads over the bar", "Two young fans wave their flags"]
    articles = [("", caption.format(11 + n, scene)) for n, scene in enumerate(scenes)]
    assert clusters([*articles, articles[0]]) == [0, 1, 2, 0]


DIVIDEND = (
    "{0} said its board declared a quarterly dividend of {1} cents a share, payable on April {2} to shareholders of "
    "record at the close of business on March 20. The company said it would review the payout again in the summer."
)
FLOOD = (
    "The weather service has issued a flood warning for {0} until Friday evening. Up to 60 millimetres of rain may "
    "fall in 12 hours, and rivers are already high. People in {0} should move valuables upstairs, avoid driving "
    "through standing water and check on elderly neighbours. Rail services may be delayed or cancelled at short "
    "notice, and some schools are likely to close early. Sandbags can be collected from council depots, which will "
    "stay open through the night. A further update will be published as soon as the forecast changes."
)
REPO = (
    "为维护银行体系流动性合理充裕，人民银行今日以利率招标方式开展了{0}亿元逆回购操作，期限{1}天，中标利率与上次持平。"
)
QUAKE = "据地震台网正式测定，今天上午在{0}发生4.2级地震，震源深度10千米。目前{0}暂无人员伤亡报告，当地已启动应急响应。"
PROFIT = "{0}公告称，前三季度实现净利润3.2亿元，同比增长15%。公司表示，业绩增长主要得益于主营业务收入稳步提升。"
COMPANIES = ["Alder Mills", "Brightwater Foods", "Corvane", "Dunmore Steel", "Eastlake Paper"]
PLACES = ["Ashcombe", "Birchley", "Coldwater Bay", "Denholt", "Elmstead"]
TEMPLATES = {
    "company": [(f"{name} declares quarterly dividend", DIVIDEND.format(name, 12, 15)) for name in COMPANIES],
    "company, one headline": [("Dividend declared", DIVIDEND.format(name, 12, 15)) for name in COMPANIES],
    "company, no headline": [("", DIVIDEND.format(name, 12, 15)) for name in COMPANIES],
    "company in the headline only": [(f"{name} sets payout", "Qtly div 12 cts, pay April 15") for name in COMPANIES],
    "place": [(f"Flood warning issued for {place}", FLOOD.format(place)) for place in PLACES],
    "place, one headline": [("Flood warning issued", FLOOD.format(place)) for place in PLACES],
    "figures": [("Corvane declares dividend", DIVIDEND.format("Corvane", 31 + n, 3 + n)) for n in range(5)],
    "Chinese place": [(f"{place}发生4.2级地震", QUAKE.format(place)) for place in ["青河县", "白石镇", "云岭市"]],
    "Chinese place, no headline": [("", QUAKE.format(place)) for place in ["青河县", "白石镇", "云岭市"]],
    "Chinese company, no headline": [("", PROFIT.format(name)) for name in ["华泰电子", "远东化工", "金山药业"]],
    "Chinese figures": [("央行开展逆回购操作", REPO.format(*figures)) for figures in [(500, 7), (1200, 14), (80, 28)]],
}


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_template_filled_in_differently_is_apart(clusters, template):
    articles = TEMPLATES[template]
    assert clusters([*articles, articles[-1]]) == [*apart(articles), len(articles) - 1]


@pytest.mark.parametrize("report", REPORTS, ids=lambda report: report[0])
@pytest.mark.parametrize("headline", ["", "FLASH", "{line}"])
@pytest.mark.parametrize("dateline", ["", "NORTHPORT (Wire) - "])
def test_a_flash_gives_way_to_the_full_report(results, report, headline, dateline):
    line = report[1].split(". ")[0]
    flash, full = results([(headline.format(line=line), line), (report[0], dateline + report[1])], batch_size=1)
    assert flash.cluster_id == full.cluster_id
    assert (flash.shown_id, flash.is_duplicate, full.is_duplicate) == (full.id, True, False)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_flash_does_not_bridge_two_reports_that_open_with_it(clusters, order):
    line = "The prime minister resigned on Monday after losing a vote of confidence in parliament."
    articles = [
        ("Prime minister resigns", line),
        ("Prime minister resigns, ferry sails on", f"{line} {FERRY[1]}"),
        ("Prime minister resigns on cup day", f"{line} {GOALKEEPER[1]}"),
    ]
    found = dict(zip(order, clusters([articles[n] for n in order]), strict=True))
    assert found[1] != found[2]
    assert found[0] in (found[1], found[2])


def test_a_flash_does_not_attach_to_a_report_in_the_same_formula(clusters):
    formula = "On Wednesday afternoon the president received at the palace, with full honours, the"
    flash = ("President receives Norwegian speaker", f"{formula} Norwegian speaker.")
    report = ("President receives Chilean poet", f"{formula} Chilean poet. {LIBRARY[1]}")
    assert clusters([report, flash]) == [0, 1]


@pytest.mark.parametrize("words", [20, 40, 65])
def test_a_short_notice_is_a_new_event_a_fortnight_later(clusters, words):
    dates = ["2026-03-05T09:00", "2026-03-05T15:00", "2026-03-19T09:00"]
    assert clusters([(*cut(FERRY, words), date) for date in dates]) == [0, 0, 1]


def test_without_dates_arrival_tells_a_recurring_notice(redis_url):
    feed, (title, text) = Feed(redis_url), cut(FERRY, 30)
    feed.send([{"id": "a", "title": title, "text": text}])
    feed.now += 14 * 86_400_000
    feed.send([{"id": "b", "title": title, "text": text, "published_at": "2027-01-15"}])
    assert len({result.cluster_id for result in feed.results("ab").values()}) == 2


def test_a_long_article_is_still_a_copy_weeks_later(clusters):
    assert clusters([(*FERRY, "2026-03-05"), (*FERRY, "2026-04-20")]) == [0, 0]


@pytest.mark.parametrize("words", [50, 90, 150])
@pytest.mark.parametrize("headline", [FERRY[0], "Harbour ferry ends detour of 40 minutes"])
def test_a_report_with_one_figure_corrected_is_together(clusters, words, headline):
    text = cut(FERRY, words)[1]
    corrected = (headline.replace("40", "45"), text.replace("40", "45"), "2026-03-05T13:00")
    assert corrected[1] != text
    assert clusters([(headline, text, "2026-03-05T09:00"), corrected]) == [0, 0]


def test_a_figure_corrected_in_the_first_words_is_together_without_headlines(clusters):
    texts = [f"At least {n} orchards have been hit. {cut(ORCHARD, 30)[1]}" for n in (12, 14)]
    assert clusters([("", text) for text in texts]) == [0, 0]


def test_chinese_scripts_and_digit_widths_are_together(clusters):
    assert clusters([SIMPLIFIED, TRADITIONAL, (SIMPLIFIED[0], SIMPLIFIED[1].translate(FULL_WIDTH))]) == [0, 0, 0]


@pytest.mark.parametrize("language", LANGUAGES)
def test_other_scripts_have_their_copies_together_and_the_rest_apart(clusters, language):
    (title, text), other, footer = LANGUAGES[language]
    copies = [
        (title, f"{text}\n{footer}"),
        (title, unicodedata.normalize("NFD", text)),
        (title, text[: len(text) // 2]),
    ]
    assert clusters([(title, text), (other[0], f"{other[1]}\n{footer}"), *copies]) == [0, 1, 0, 0, 0]


def test_html_and_plain_text_are_together(clusters):
    paragraphs = "".join(f"<p>{line.replace(' a ', '&nbsp;a ')}.</p>" for line in FERRY[1].split(". "))
    page = f"<div><script>var ad = '{MOST_READ}';</script><style>p {{ margin: 0 }}</style>{paragraphs}</div>"
    assert clusters([FERRY, (FERRY[0], page.replace("year's", "year&#39;s"))]) == [0, 0]


def test_ten_thousand_lightly_edited_copies_are_one_cluster(clusters):
    chance, words = random.Random(3), FERRY[1].split()

    def edited(number):
        copy = words.copy()
        for at in chance.sample(range(len(copy)), 3):
            copy[at] = chance.choice(["", "reportedly", "also", f"{copy[at]} indeed", "Tuesday"])
        return f"{FERRY[0]} | Outlet {number}", f"{' '.join(copy)} Filed by desk {number}."

    assert set(clusters([edited(number) for number in range(10_000)])) == {0}


def test_strictness_moves_the_line(clusters):
    words = FERRY[1].split()

    def reworded(every):
        return FERRY[0], " ".join("thus" if at % every == every - 1 and at > 20 else w for at, w in enumerate(words))

    def joined(strictness):
        return sum(clusters([FERRY, reworded(every)], strictness=strictness) == [0, 0] for every in range(2, 9))

    assert joined("loose") >= joined("normal") > joined("strict") > 0
