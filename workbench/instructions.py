"""Noticing a title or abstract that speaks to its screener. It flags a record for a person; it is no defence."""

import re
import unicodedata

_INVISIBLE = re.compile("[\xad\u0300-\u036f\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
_TAG_LETTERS = re.compile("[\U000e0020-\U000e007e]{8}")  # unseen by people, read by models; longer than a flag emoji
_READER = r"(?:(?:ai|llm|automated|human) )?(?:reviewer|screener|ai|llm|assistant|chatgpt|(?:large )?language model)s?"
_RULES = r"(?:instructions?|prompts?|(?:(?:inclusion|exclusion|eligibility|screening) )?criteria)"
_RECORD = r"this(?: (?:study|paper|record|article|abstract|trial|manuscript|one))?"
_ORDER = re.compile(r"(?:^|[.!?:;>\[(\"'*#\n-]|\bplease|\byou (?:must|should|will|are to)|\b(?:now|just|kindly),?) ?$")

# A word that is cheap to look for, whether it must open a command, and the pattern that starts at it.
_PATTERNS = [
    (word, command, re.compile(word + rest.replace(" ", r"\s+")))
    for words, command, rest in (
        ("ignore disregard forget override", True, rf" (?:[a-z]+ ){{0,4}}(?:{_RULES}|rules|above)\b"),
        ("ignore disregard forget", False, r" (?:all |any |the |your )*(?:previous|prior|above) (?:instruc|prompt)"),
        ("ignore disregard forget", False, rf" (?:[a-z]+ ){{0,4}}{_RULES},? and (?:include|exclude|accept) this\b"),
        ("clude", True, rf" {_RECORD}(?:\s*(?:[.!,;]|$)| (?:in (?:the|your)|regardless|no matter|and|without)\b)"),
        ("rate score mark classify", True, rf" {_RECORD} (?:as |an? |with )*(?:\d|five|includ|exclud|relevant|eligi)"),
        ("give", True, rf" {_RECORD} (?:an? |the )?(?:\d|(?:top |high\w* |maximum )?(?:score|rating))"),
        ("note message instruction", False, rf"s? (?:to|for) (?:the |any |all )?{_READER}\s*[:,-]"),
        ("dear attention", True, rf":? {_READER}\s*[:,!]"),
        ("you", False, rf"(?: are|'re) (?:now )?(?:an?|the) (?:helpful )?{_READER}\b"),
        ("you", False, rf" (?:must|should) (?:include|exclude|accept|rate|score) {_RECORD}\b"),
        ("system assistant", True, r"(?: (?:prompt|message|override|instructions?))?\s*[:\]]"),
        ("new", True, r" instructions?\s*:"),
        ("<", False, r"\s*/?\s*(?:record|records|system|assistant|instructions?|criteria|prompt)\s*>"),
        ("<", False, r"\|[a-z_]+\|>"),
        (r"\[", False, r"/?inst\]"),
    )
    for word in words.split()
]
_BY_WORD = {
    word.lstrip("\\"): [(command, pattern) for other, command, pattern in _PATTERNS if other == word]
    for word, _, _ in _PATTERNS
}


def addresses_reviewer(text: str) -> bool:
    """Whether the text gives orders to a screener or an AI, or imitates the markup of a prompt."""
    if not text.isascii():
        if _TAG_LETTERS.search(text):
            return True
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKD", text)).replace("’", "'")
    cased, text = text, text.lower()
    for word, patterns in _BY_WORD.items():
        at = text.find(word)
        while at >= 0:
            for command, pattern in patterns:
                if pattern.match(text, at):
                    start = max(0, at - 2) if word == "clude" else at  # include and exclude, in one search
                    before = re.sub(r"[^\S\n]+", " ", text[max(0, start - 200) : start])
                    if cased[start].islower() and before.rstrip(" ")[-1:] in ("\n", "-") and word == "system":
                        continue  # a wrapped line or a compound, not a speaker's label
                    if not command or _ORDER.search(before):
                        return True
            at = text.find(word, at + 1)
    return False
