"""Plain text from the LaTeX that BibTeX values hold. What is not understood stays as written."""

import re
import unicodedata

_ACCENTS = dict(
    zip(
        "`'^~=u.\"rHvdck",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328",
        strict=True,
    )
)
_SIGNS = dict(
    pair.split("=", 1)
    for pair in re.findall(
        r"\S+",
        "ss=ß o=ø O=Ø l=ł L=Ł ae=æ AE=Æ oe=œ OE=Œ aa=å AA=Å i=ı textendash=– textemdash=— textless=< textgreater=> "
        "textquoteright=’ textquoteleft=‘ textquotesingle=' textquotedblleft=“ textquotedblright=” textbackslash=\\ "
        "textasciitilde=~ textasciicircum=^ textbar=| textdegree=° textregistered=® texttrademark=™ copyright=© "
        "textcopyright=© pm=± textpm=± times=× le=≤ leq=≤ ge=≥ geq=≥ alpha=α beta=β gamma=γ delta=δ kappa=κ mu=μ "
        "chi=χ ldots=… textit= textbf= textsc= textrm= texttt= emph= textsubscript= textsuperscript= url= mathrm=",
    )
)
_TOKEN = re.compile(
    r"\\(?P<accent>[`'^~=.\"]|[urHvdck](?=[ {])) ?(?:\{\\?(?P<braced>[A-Za-z])\}|\\?(?P<letter>[A-Za-z]))"
    r"|\\(?P<escaped>[&%$#_{}])|\$\\(?P<math>[A-Za-z]+)\$|\\(?P<name>[A-Za-z]+)(?P<group>\{[^{}]*\})?|[{}]"
)


def _replace(token: re.Match[str]) -> str:
    if token["accent"]:
        return unicodedata.normalize("NFC", (token["braced"] or token["letter"]) + _ACCENTS[token["accent"]])
    if name := token["name"] or token["math"]:
        return _SIGNS[name] + plain(token["group"] or "") if name in _SIGNS else token[0]
    return token["escaped"] or ""


def plain(text: str) -> str:
    return _TOKEN.sub(_replace, text) if "\\" in text or "{" in text else text
