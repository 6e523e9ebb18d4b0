"""HTML, email and Markdown give the text that their reader sees, and no figure that is not there."""

import base64
from email.message import EmailMessage

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pincite import chunk_document
from pincite.chunking.html.text import read_html

PRICE = "A café costs £5 – or €6."


def html_to_text(html):
    return read_html(html).text


@pytest.fixture
def texts(tmp_path):
    def read(name, data, **options):
        (tmp_path / name).write_bytes(data)
        return [chunk.text for chunk in chunk_document(tmp_path / name, **options)]

    return read


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("$50<sup><a href='#n'>1</a></sup> for 10<sup>-6</sup>", "$50¹ for 10⁻⁶"),
        ("$50<span style='Vertical-Align: super'>12</span>", "$50¹²"),
        ("5<sup>b</sup>, 10<sup>2.5</sup>, 1<sup>st</sup>, 101<sub>2</sub>", "5^b, 10^2.5, 1st, 101₂"),
        ("<main>Fee 5</main><aside>10 items</aside>", "Fee 5\n\n10 items"),
        ("<details><summary>Refundable</summary>No.</details>", "Refundable\n\nNo."),
        ("<button>5</button><button>10</button><b style='display: block'>7</b>", "5 10 7"),
        ("<table><caption>2024</caption><tr><td>5<td>10</table>6", "2024\n\n5 10\n\n6"),
        ("2<b>0</b>24 <ix:value>5</ix:value>%", "2024 5%"),
        ("Now <del>50</del><ins>40</ins> <s>30</s> euros", "Now 40 euros"),
        ("<div hidden><div>9</div>8</div>7<p style='display : none'>6<p>5", "7\n\n5"),
        ("<input hidden>5 <span style='text-decoration:line-through'>6</span>", "5"),
        ("<p hidden='until-found'>Folded.</p>", "Folded."),
        ("<P HIDDEN=UNTIL-FOUND>5 <INPUT TYPE=PASSWORD VALUE=6><INPUT TYPE=Hidden VALUE=7>", "5"),
        ("<div role=checkbox aria-checked=True>Pets</div><OL TYPE=A><LI>Prams", "☒ Pets\n\nA. Prams"),
        *(
            (f"<style media='{media}'>p{{display:none}}</style>4<p>5", "4\n\n5")
            for media in ("print", "PRINT", "only print", "screen and (max-width: 400px)")
        ),
        *(
            (f"<style media='{media}'>p{{display:none}}</style>4<p>5", "4")
            for media in ("", "ALL", "screen,projection", "print, screen")
        ),
        ("<pre>5\n<b>10</b></pre>", "5\n10"),
        ("x<sup>n+1</sup> 5<sup>a,b</sup>", "x^(n+1) 5^(a,b)"),
        ("$50<span style='position:relative;top:-2.8pt;font-size:6pt'>1</span>", "$50¹"),
        (
            "<style>.a b{text-decoration:line-through} #n{vertical-align:super}</style>"
            "<p class=a><b>4</b>5<i id=n>1</i></p><b>6</b>",
            "5¹\n\n6",
        ),
        (
            "<style>.on.tab{display:block} .tab{display:none} @media print{p{display:none}}</style>"
            "<p class=tab>4<p class='tab on'>5",
            "5",
        ),
        (
            "<ol start=3><li><p>A<ol type=a><li>B</ol><li value=7>C</ol><ul><li>D",
            "3. A\n\na. B\n\n7. C\n\n- D",
        ),
        ("<ol start=0><li>A<li>B<li>C</ol>", "0. A\n\n1. B\n\n2. C"),
        ("<ol><li>A<li><del>B</del><li><li hidden>C<li>D</ol>", "1. A\n\n4. D"),
        ("<ol reversed><script></script><li>A<li>B</ol>", "2. A\n\n1. B"),
        ("<ul><li><input type=checkbox>Pets<li>Prams<input type=radio checked>", "☐ Pets\n\n☒ Prams"),
        (
            "For <select><option>6<option selected>12</select> or <input value=3> <input placeholder=9>",
            "For 12 or 3 ____",
        ),
        ("50 <font face=Symbol>m</font>g <span style='font-family:Wingdings'>ü</span>", "50 µg ✓"),
        (
            "<math><mn>1</mn><mfrac><mn>1</mn><mrow><mi>n</mi><mo>+</mo><mn>2</mn></mrow></mfrac></math>",
            "1 1/(n+2)",
        ),
        ("<math><msup><mn>10</mn><mn>6</mn></msup><annotation>10^6</annotation></math>", "10⁶"),
        ("<span style=font-family:Symbol>·&nbsp;</span>5", "• 5"),
        ("Take <img alt=½ src=x> tablet", "Take ½ tablet"),
        ("<html><body>5</body></html><p>6", "5\n\n6"),
        (
            "<p style='display:flex'><span>40</span><span>50</span></p>6<b style='float:right'>7</b>",
            "40 50\n\n6 7",
        ),
        ("<b style='float:left'>T</b>he fee", "The fee"),
        (
            "<style>b::before{content:'-' '$'} b:after{content:' M'} i::after{content:'1';vertical-align:super}"
            "p::before{content:counter(n) '.'} p::after{content:'.';visibility:hidden} u::before{content:'\\f00c'}"
            "</style><p><b>5</b> <i>6</i> <u>7</u>",
            "-$5 M 6¹ 7",
        ),
        (
            "<style>@layer base{@media only screen{i{display:none}}} @media screen and (max-width:9px){b{display:none}}"
            "</style><i>4</i><b>5</b>",
            "5",
        ),
        ("5<i style='font-size:0'>9</i><p style='font-size:0px'><b class=reset>6</b>", "5\n\n6"),
        (
            "<p><i role=checkbox aria-checked=false></i> Pets<li role=switch aria-checked=true>Prams",
            "☐ Pets\n\n☒ Prams",
        ),
        ("5 <select multiple><option>6<option>7</select>", "5"),
        (
            "<div role=grid><p role=row><i role=columnheader>Plan</i><i role=columnheader>Old</i>"
            "<i role=columnheader>New</i><p role=row><i role=cell>A</i>"
            "<i role=gridcell aria-colspan=2>4<i role=cell>0</i></i></div>",
            "| Plan | Old | New |\n| --- | --- | --- |\n| A | 40 | 40 |",
        ),
        (
            "<table><tr><th>Plan<th>SSO<th>API<th>Chat<tr><td>A<td><i class=x aria-label=No></i>"
            "<td><svg><title>Yes</title></svg><td><a><img alt=Included></a></table>",
            "| Plan | SSO | API | Chat |\n| --- | --- | --- | --- |\n| A | No | Yes | Included |",
        ),
        pytest.param("<font>" * 1500 + "Deep.", "Deep.", id="deep"),
    ],
)
def test_what_a_page_shows(html, text):
    assert html_to_text(html) == text


def test_an_icon_without_a_name_in_a_table_is_named_as_not_read():
    assert read_html("<table><tr><td>SSO<td><i class=tick></i><td><svg></svg></table>").unread == [
        "2 pictures"
    ]


def test_styles_that_are_nested_too_deeply_are_refused(texts):
    with pytest.raises(ValueError, match="styles are nested too deeply"):
        texts("a.html", b"<p style='top:" + b"(" * 3000 + b"'>5")


def test_a_web_page_is_known_by_its_opening_unless_it_is_named_as_text(texts):
    page = b"\n<!DOCTYPE html><p>$50<sup>1</sup>"
    assert texts("fees.aspx", page) == [chunk.text for chunk in chunk_document(page)] == ["$50¹"]
    assert texts("fees.txt", page) == [page.decode().strip()]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(["p", "li", "td", "aside", "summary", "sup", "sub", "del", "option"]), max_size=8
    )
)
def test_the_figures_of_different_elements_never_join(tags):
    assert "77" not in html_to_text("7" + "".join(f"<{tag}>7</{tag}>" for tag in tags))


@pytest.mark.parametrize(
    ("head", "encoding"),
    [
        ('<meta charset="iso-8859-1">', "cp1252"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=windows-1252">', "cp1252"),
        ('<?xml version="1.0" encoding="GB18030"?>', "gb18030"),
        ('<meta charset="iso-8859-1">', "utf-8-sig"),
        ('<meta charset="iso-8859-1">', "utf-16"),
        ('<meta charset="utf-16">', "utf-8"),
        ("", "utf-8"),
    ],
)
def test_a_pages_declared_encoding_is_obeyed(texts, head, encoding):
    assert texts("a.html", f"{head}<p>{PRICE}".encode(encoding)) == [PRICE]


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ("Content-Type: text/plain; charset=ISO-8859-1\n", PRICE),
        ("Content-Type: text/html; charset=cp1252\n", f"<meta charset=koi8-r>{PRICE}"),
    ],
)
def test_an_emails_declared_encoding_is_obeyed(texts, headers, body):
    assert texts("a.eml", f"Subject: Café\n{headers}\n{body}".encode("cp1252")) == ["Café", PRICE]


@pytest.mark.parametrize(("name", "start"), [("a.eml", "To: a\n\n"), ("a.html", "<p>")])
def test_an_undeclared_encoding_is_asked_for(texts, name, start):
    data = (start + PRICE).encode("cp1252")
    with pytest.raises(ValueError, match="not valid UTF-8; name its encoding"):
        texts(name, data)
    assert texts(name, data, encoding="cp1252") == [PRICE]


def test_each_attachment_has_its_own_encoding(texts):
    message = EmailMessage()
    message.set_content("Body.")
    page = f"<meta charset=cp1252>{PRICE}"
    message.add_attachment(page, subtype="html", filename="by-header.html")
    message.add_attachment(page.encode("cp1252"), maintype="text", subtype="html", filename="by-meta.html")
    message.add_attachment(PRICE.encode("cp1252"), maintype="text", subtype="plain", filename="bare.txt")
    with pytest.warns(UserWarning, match="bare.txt is left out: .* not valid UTF-8"):
        assert texts("a.eml", bytes(message)) == ["Body.", PRICE, PRICE]


@pytest.mark.parametrize(
    "code",
    [
        "~~~sh\n# code\n~~~",
        "1. Do:\n\n   ```sh\n   # code\n   ```",
        "- ```\n  # code\n  ```",
        "````md\n```\n# code\n```\n````",
        "```\n~~~\n# code\n```sh\n# code\n  `````",
        "```one line``` of code",
        "~~~ Part two ~~~",
        html_to_text("<pre>ls\n# code</pre>"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_comment_in_any_fence_is_code(code, line_end):
    text = f"# Setup\n\n{code}\n\nThe fee is due.\n\n# Next\n\nMore.".replace("\n", line_end)
    assert [chunk.metadata["heading"] for chunk in chunk_document(text)] == ["Setup", "Next"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Content-Type: message/rfc822\n\n" * 2000, "nested too deeply"),
        (
            b"Content-Type: text/plain; charset=x; name*\n\nA.",
            "header is malformed|no encoding is called 'x'",
        ),
    ],
    ids=["nesting", "header"],
)
def test_a_malformed_email_is_refused_with_the_cause(texts, data, cause):
    with pytest.raises(ValueError, match=cause):
        texts("a.eml", data)


def test_what_a_page_only_embeds_is_named(texts):
    page = b"<p>Fees:<img src=fees.png><img src=rule.png alt=''><iframe src=terms.html></iframe>"
    with pytest.warns(UserWarning, match="a.html: not read: 1 picture; 1 embedded item$"):
        assert texts("a.html", page) == ["Fees:"]


def test_an_unticked_item_is_never_cut_from_its_box():
    item = "- [ ] " + "Pets are allowed. " * 3 + "Dogs are fine."
    assert item in [
        chunk.text for chunk in chunk_document(f"Terms apply.\n{item}\nEnd.", size=40, overlap=20)
    ]


def wrapped(kind, *parts):
    return (
        f"Content-Type: multipart/{kind}; boundary={kind}\n\n"
        + "".join(f"--{kind}\n{part}\n" for part in parts)
        + f"--{kind}--\n"
    )


BODY = "Content-Type: text/plain\n\nBody."
PAGE = "Content-Type: text/html\n\n<p>Bo<s>x</s>dy."
TERMS = "Content-Type: text/plain\nContent-Disposition: attachment; filename=terms.txt\n\nThe fee is $50."
LETTER = wrapped("mixed", BODY, TERMS)
SIGNATURE = "Content-Type: application/pgp-signature\n\n-----BEGIN PGP SIGNATURE-----"
ENCODED = f"Content-Transfer-Encoding: base64\n\n{base64.encodebytes(LETTER.encode()).decode()}"


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    "message",
    [
        wrapped("signed", LETTER, SIGNATURE),
        wrapped("list", LETTER),
        wrapped("alternative", BODY, wrapped("mixed", PAGE, TERMS)),
        wrapped("alternative", BODY, PAGE, TERMS),
        wrapped("mixed", wrapped("alternative", BODY, wrapped("related", PAGE)), TERMS),
        wrapped("digest", f"\n{LETTER}"),
        wrapped("outer", f"Content-Type: message/rfc822\n\n{wrapped('signed', LETTER, SIGNATURE)}"),
        wrapped("outer", f"Content-Type: message/rfc822\n{ENCODED}"),
        wrapped("outer", f"Content-Type: application/octet-stream; name=a.EML\n{ENCODED}"),
    ],
    ids=range(9),
)
def test_an_attachment_is_found_in_any_wrapper(texts, message):
    assert texts("a.eml", message.encode()) == ["Body.", "The fee is $50."]


def test_flowed_lines_are_joined(texts):
    message = "Content-Type: text/plain; format=flowed; delsp=yes\n\nThe fee is $5 \n00 in  \nall.\nAnn"
    assert texts("a.eml", message.encode()) == ["The fee is $500 in all.\nAnn"]


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        ("Content-Type: application/octet-stream\n\n-----BEGIN PGP MESSAGE-----", "is encrypted"),
        ("Content-Type: application/octet-stream; name=a.eml\n\nJust words.", "is not an email"),
    ],
)
def test_a_part_that_cannot_be_read_is_named(texts, part, cause):
    with pytest.warns(UserWarning, match=f"a.eml: the attachment .* is left out: {cause}"):
        assert texts("a.eml", wrapped("mixed", BODY, part).encode()) == ["Body."]
