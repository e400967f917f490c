import pytest

from newsfold.stream.articles.markup import MAX_TAGS, plain_text
from newsfold.stream.articles.rejected import Rejected


@pytest.mark.parametrize(
    "text",
    [
        "Shares of <KUMT.TOK>, <P>, <BR> and <A> rose.\n    <Acme Trading Ltd> fell.",
        "If a < b and c > d, then <b is small.",
        "R&D; Q&A at /news?a=1&copy=2&reg=3 &notanentity;",
        'The attack added <script src="x.js"> to each page, the firm said.',
    ],
)
def test_plain_text_stays_whole(text):
    assert plain_text(text) == text


@pytest.mark.parametrize(
    "html",
    [
        "<p>Fish &amp; chips</p><p>sold out</p>",
        "<P>Fish &#38; chips</P>sold&nbsp;out",
        "Fish & chips<br>sold out",
        """<div title="a > b" id='>'>Fish & <a href=/x/>ch</a>ips<svg class="icon" /></div><!-- ad -->sold out""",
        "<html><head><title>Site</title><style>p {}</style></head><nav>Home</nav><h1>Fish & chips</h1>sold out",
        "<p>Fish & chips<script>for (i = 0; i<n; i++) say('<p>no</p>'); a<b</script></p>sold out",
        "<table><tr><td>Fish & chips<td>sold out</table>",
        "&lt;p&gt;Fish &amp;amp; chips&lt;/p&gt;sold out",
        "<![CDATA[<p>Fish & chips</p>sold out]]>",
    ],
)
def test_html_gives_what_a_reader_sees(html):
    assert plain_text(html) == "Fish & chips\nsold out"


def test_markup_that_would_stall_a_parser_is_read_or_refused():
    attributes = " ".join(f"a{n}" for n in range(400_000))
    assert plain_text(f"<p {attributes}>Rain</p>") == "Rain"
    left_open = "".join(f"<b id={n}>" for n in range(10_000))
    assert plain_text(f"<p>{left_open}" + "<p>Rain" * 10_000) == "\n".join(["Rain"] * 10_000)
    with pytest.raises(Rejected, match="tags"):
        plain_text("<p>" + "<div>" * MAX_TAGS)
