"""An HTML page that needs no other file and runs nothing. All text but `Html` is escaped."""

import base64
import io
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

from metaheur import __version__

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
STYLE = """
body { font: 16px/1.5 system-ui, "Noto Sans CJK SC", "PingFang SC", "Microsoft YaHei", sans-serif;
       color: #222; background: #fff; max-width: 68rem; margin: 2rem auto; padding: 0 1rem;
       overflow-wrap: break-word }
h1 { line-height: 1.2 }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ddd }
h3 { margin-bottom: 0 }
p, ul { max-width: 50rem }
img { display: block; max-width: 100%; margin: 1rem 0 }
div { overflow-x: auto; margin: 1rem 0 }
summary { cursor: pointer; padding: 3px 0 }
footer { margin-top: 3rem; color: #666; font-size: 14px }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 2px 10px; text-align: right; white-space: nowrap }
th { border-bottom: 2px solid #888; white-space: normal; vertical-align: bottom }
.text { text-align: left }
.marked { font-weight: bold }
.first td { border-top: 1px solid #ccc }
.bar { display: inline-block; height: 0.8em; vertical-align: -0.05em }
"""


class Html(str):
    """Markup that the functions here made."""


def document(title: str, parts: Iterable[str]) -> bytes:
    head = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        f"{tag('title', title)}<style>{STYLE}</style>{tag('h1', title)}"
    )
    footer = tag("footer", f"Made by metaheur {__version__}.")
    text = "\n".join([head, *map(_safe, parts), footer, "</html>\n"])
    return text.encode(errors="replace")  # a file's name need not be valid text


def tag(name: str, *contents: str, **attributes: str) -> Html:
    """An element. Write `class_` for the attribute `class`."""
    given = (f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items() if value)
    return Html(f"<{name}{''.join(given)}>{''.join(map(_safe, contents))}</{name}>")


def paragraph(text: str) -> Html:
    return tag("p", text)


def bullets(items: Iterable[str]) -> Html:
    return tag("ul", *(tag("li", item) for item in items))


def folded(summary: str, *contents: str) -> Html:
    return tag("details", tag("summary", summary), *contents)


def table(
    columns: Sequence[str],
    rows: Sequence[Sequence[str]],
    is_text: Sequence[bool],
    classes: Sequence[str] = (),
) -> Html:
    """Text stands to the left and numbers to the right. `classes` style the rows."""

    def cells(name: str, texts: Sequence[str]) -> list[Html]:
        pairs = zip(texts, is_text, strict=True)
        return [tag(name, text, class_="text" * left) for text, left in pairs]

    styled = zip(rows, classes or [""] * len(rows), strict=True)
    body = [tag("tr", *cells("td", row), class_=style) for row, style in styled]
    return tag("div", tag("table", tag("tr", *cells("th", columns)), *body))


def image(figure: Any, description: str) -> Html:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg")
    data = base64.b64encode(buffer.getvalue()).decode()
    return Html(f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{data}">')


def short(value: float, digits: int) -> str:
    """To that many significant digits, as in 0.25, 130 or 1.3e-8."""
    mantissa, _, exponent = f"{value:.{digits}g}".partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def _safe(text: str) -> str:
    return text if isinstance(text, Html) else escape(text)
