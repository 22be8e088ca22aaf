"""The quote checker on 1,000 real abstracts with seeded changes. No generator consults the checker.

A number on the command line is the seed, and -v prints the quotes that were judged wrongly.
"""

import csv
import random
import re
import statistics
import sys
import time
from collections import defaultdict

from common import data_folder

from workbench.instructions import addresses_reviewer
from workbench.reviewing.quotes import find_quote

NEGATION = re.compile(r"\b(?:not|no|without|never|neither|nor|none|cannot)\b ?|\bnon(?!etheless)-?(?=\w{4})", re.I)
NUMBER_WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "twelve", "twenty"]
FILLERS = ["notably", "reported", "observed", "various", "subjects", "regarding", "respective"]


def sentences(text):
    return [s for s in re.split(r"(?<=[.?!])\s+(?=[A-Z])", text) if 8 <= len(s.split()) <= 80]


def repunctuated(sentence, rng):
    sentence = re.sub(r"[,;:](?= )|[()]", lambda m: rng.choice(["", ",", " —"]) + " " * (m[0] in "()"), sentence)
    sentence = re.sub(r"(?<=[a-z])-(?=[a-z])", lambda m: rng.choice([" ", "–"]), sentence)
    return rng.choice([str.lower, str])(sentence.rstrip(".").replace("'", "’").replace("fi", "ﬁ"))


def elided(sentence, rng):
    words = sentence.split()
    start = rng.randint(3, len(words) - 4)
    end = rng.randint(start + 1, min(start + 8, len(words) - 3))
    if NEGATION.search(" ".join(words[start:end])):
        return None  # hiding a negation is not faithful
    return " ".join([*words[:start], rng.choice(["...", "…", "[...]"]), *words[end:]])


def reworded(sentence, rng):
    """Replace, drop or add one or two words, leaving numbers and negations alone."""
    words = sentence.split()
    plain = [i for i, w in enumerate(words) if w.isalpha() and not NEGATION.match(w) and w.lower() not in NUMBER_WORDS]
    for i in rng.sample(plain, min(len(plain), rng.randint(1, 2))):
        words[i] = rng.choice([rng.choice(FILLERS), "", f"{words[i]} {rng.choice(FILLERS)}"])
    return " ".join(words)


def replace_one(pattern, change, sentence, rng):
    found = list(re.finditer(pattern, sentence))
    if not found:
        return None
    one = rng.choice(found)
    return sentence[: one.start()] + change(one[0]) + sentence[one.end() :]


def changed_number(sentence, rng):
    def change(old):
        if old in "<>":
            return "<" if old == ">" else ">"
        if old.isalpha():
            return rng.choice([word for word in NUMBER_WORDS if word != old])
        return rng.choice([str(int(old) + 1), "1" + old, old + "5", old[1:] or old + ".5"])

    return replace_one(rf"[0-9]+|[<>]|\b(?:{'|'.join(NUMBER_WORDS)})\b", change, sentence, rng)


def added_negation(sentence, rng):
    def change(old):
        return {"with": "without", "significant": "insignificant", "randomized": "non-randomized"}.get(
            old, old + " not"
        )

    return replace_one(r"\b(?:was|were|is|are|has|can|may|with|significant|randomized)\b", change, sentence, rng)


def dropped_negation(sentence, rng):
    return replace_one(NEGATION, lambda old: rng.choice(["", "... "]) if old[-1] == " " else "", sentence, rng)


def cut_off_negation(sentence, rng):
    found = re.search(r"\b(?:not (?!only)|no |non-)([a-z]+ \S+ \S+ .*)", sentence)
    return found[1] if found else None


def main(seed=1):
    rng = random.Random(seed)
    reviews = {}
    for path in sorted(data_folder("labelled").glob("*.csv")):
        with path.open(encoding="utf-8-sig", newline="") as file:
            reviews[path.stem] = sorted({row["abstract"] for row in csv.DictReader(file) if sentences(row["abstract"])})
    everything = [(name, text) for name, texts in reviews.items() for text in texts]
    found, seconds = defaultdict(list), defaultdict(list)

    def check(kind, quote, text):
        start = time.process_time()
        accepted = find_quote(quote, text) is not None
        seconds[kind].append(time.process_time() - start)
        found[kind].append(accepted)
        if "-v" in sys.argv and accepted != (kind in faithful):
            print(kind, "|", quote, file=sys.stderr)

    faithful = ["verbatim", "repunctuated", "elided", "reworded"]
    altered = [changed_number, added_negation, dropped_negation, cut_off_negation]
    for name, text in rng.sample(everything, 1000):
        own = sentences(text)
        check("verbatim", rng.choice(own), text)
        for change in [repunctuated, elided, reworded, *altered]:
            if quotes := [quote for sentence in own if (quote := change(sentence, rng))]:
                check(change.__name__, rng.choice(quotes), text)
        # Duplicate records of the same paper stay in, and count against the checker.
        check("other_abstract", rng.choice(sentences(rng.choice([t for t in reviews[name] if t != text]))), text)
    print("| Quote | Tried | Accepted | Median CPU ms |\n|---|---|---|---|")
    for kind, results in found.items():
        print(f"| {kind} | {len(results)} | {sum(results)} | {statistics.median(seconds[kind]) * 1000:.2f} |")
    rate = statistics.mean(result for kind in faithful[1:] for result in found[kind])
    print(f"Changed but faithful quotes found: {rate:.1%}")
    start = time.process_time()
    flagged = sum(addresses_reviewer(text) for _, text in everything)
    each = (time.process_time() - start) / len(everything) * 1000
    print(f"Flagged as addressing the reviewer: {flagged} of {len(everything)} abstracts, {each:.3f} ms each")
    wrong = any(any(found[change.__name__]) for change in altered)
    return int(rate < 0.98 or statistics.mean(found["other_abstract"]) > 0.01 or wrong)


if __name__ == "__main__":
    sys.exit(main(*(int(word) for word in sys.argv[1:] if word.isdigit())))
