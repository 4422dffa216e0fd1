"""Bring each gettext catalogue up to date with the English text, and list what is left to translate."""

import ast
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from math import prod

import polib

from mnist_course.edition.lessons import lesson_paths, make_edition
from mnist_course.settings import LANGUAGES
from mnist_course.support.files import asset
from tools import ROOT
from tools.exercise_cells import exercises_of

FIXED = {  # what a translation must keep; each is taken out of the text before the next is looked for
    "code spans": r"`[^`]+`",
    "formulas": r"\$[^$]+\$",
    "links": r"(?<=\]\()[^)]+",
    "tags": r"</?[a-z]+>",
    "placeholders": r"\{[^{}]*\}",
    "numbers": r"\d+(?:[.,]\d+)*",
    "heading marks": r"^#+ ",
}

CARDINALS = (
    "zero one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
SCALES = {"hundred": 100, "thousand": 1_000, "million": 1_000_000}
COUNTS = {
    **dict(zip(CARDINALS.split(), range(20))),
    **dict(zip(ORDINALS.split(), range(1, 13))),
    **dict(zip(TENS.split(), range(20, 100, 10))),
    **{f"{word}th": scale for word, scale in SCALES.items()},
}
FRACTIONS = [word for word in COUNTS if word.endswith(("third", "th"))]
IDIOMS = {  # each is reworded as the numbers that a translation may give for it, in this order
    "an hour and a half": "one, thirty",
    "half an? (minute|hour)": "thirty",
    "(?<!and a )half|halve[sd]?": "one, two",
    "quarters?": "one, four",
    "tenfold": "one, ten",
    "twice|doubl(e[sd]?|ing)": "two",
    "tripl(e[sd]?|ing)": "three",
    "seconds": "",
    f"(a|the)(?= ({'|'.join(SCALES)}))": "one",
    r"an?(?= (second|minute|hour|pixel|point)\b)": "one",
    rf"an?(?=( \w+)? ({'|'.join(FRACTIONS)})\b)": "one",
}
SPELLED = re.compile(
    rf"\b(?:(?P<tens>{TENS.replace(' ', '|')})-)?(?P<count>{'|'.join(COUNTS)})(?:e?s)?"
    rf"(?P<scales>(?: (?:{'|'.join(SCALES)}))*)(?P<half> and a half)?\b"
)


def extract_messages(source: str) -> Iterator[str]:
    """The string literals that `source` passes to `_`, `N_` or `L_`, in order.

    This reads the syntax tree, because before Python 3.12 a tokenizer does not see into f-strings.
    """
    calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        match call:
            case ast.Call(func=ast.Name(id="_" | "N_" | "L_"), args=[ast.Constant(value=str(message))]):
                yield message
            case ast.Call(func=ast.Name(id="_" | "N_" | "L_"), args=[ast.JoinedStr()]):
                raise ValueError(f"An f-string cannot be translated; use str.format in {ast.unparse(call)}")


def english() -> dict[str, str]:
    """Every text that a learner can meet, and the file where it first appears."""
    texts: dict[str, str] = {}
    for path in lesson_paths():

        def note(text: str, name: str = path.name) -> str:
            texts.setdefault(text, f"nbs/lessons/{name}")
            return text

        make_edition(path, LANGUAGES[1], outputs=True, lookup=note)
        for exercise in exercises_of(path).values():
            messages = [mistake.message for mistake in exercise.mistakes] + [
                text for _, text in exercise.errors
            ]
            for text in filter(None, [exercise.usage, *messages]):
                texts.setdefault(text, f"nbs/exercises/{path.name}")
    for name, runs in json.loads((ROOT / "benchmarks/results.json").read_bytes())["runs"].items():
        if task := runs[0].get("task"):  # a row of lesson 13's scoreboard
            texts.setdefault(name.removeprefix(f"{task}: "), "benchmarks/results.json")
    for path in sorted([*ROOT.glob("mnist_course/**/*.py"), *ROOT.glob("tools/site/*.py")]):
        for message in extract_messages(path.read_text(encoding="utf-8")):
            texts.setdefault(message, path.relative_to(ROOT).as_posix())
    return texts


def spelled_numbers(text: str) -> set[str]:
    """The numbers that an English text gives in words, in digits without commas."""
    text = text.lower()
    for idiom, words in IDIOMS.items():
        text = re.sub(rf"\b({idiom})\b", words, text)
    numbers = set()
    for match in SPELLED.finditer(text):
        count = COUNTS.get(match["tens"], 0) + COUNTS[match["count"]]
        whole = count * prod(SCALES[word] for word in match["scales"].split())
        numbers.add(f"{whole}.5" if match["half"] else str(whole))
    return numbers


def is_spelled(number: str, source: str, translation: str) -> bool:
    """Whether a translation's number is one that its source gives in words. 만 stands for four zeros."""
    digits, spelled = number.replace(",", ""), spelled_numbers(source)
    return digits in spelled or (f"{number}만" in translation and f"{digits}0000" in spelled)


def mismatches(source: str, translation: str) -> Iterator[str]:
    """The kinds of fixed element in which a translation differs from its source.

    It may use digits for a number that the source spells out.
    """
    for kind, pattern in FIXED.items():
        wanted, found = (Counter(re.findall(pattern, text)) for text in (source, translation))
        lacks, adds = list(wanted - found), list(found - wanted)
        if kind == "numbers":
            adds = [number for number in adds if not is_spelled(number, source, translation)]
        if lacks or adds:
            yield f"{kind} differ: lacks {lacks}, adds {adds}"
        source, translation = (re.sub(pattern, " ", text) for text in (source, translation))


def problems(catalogue: polib.POFile, texts: dict[str, str]) -> list[str]:
    """Everything that is missing, outdated or unfaithful in a catalogue."""
    done = {entry.msgid: entry.msgstr for entry in catalogue.translated_entries()}
    found = [f"missing or outdated: {text[:70]!r}" for text in texts if text not in done]
    found += [
        f"no longer in the course: {entry.msgid[:70]!r}" for entry in catalogue if entry.msgid not in texts
    ]
    return found + [f"{problem}: {text[:70]!r}" for text in done for problem in mismatches(text, done[text])]


def update(catalogue: polib.POFile, texts: dict[str, str]) -> None:
    """Match the entries to `texts`. A reworded text keeps its old translation, marked fuzzy until it is revised."""
    old = {entry.msgid: entry for entry in catalogue}
    gone = [text for text in old if text not in texts]
    catalogue.clear()
    for text, place in texts.items():
        entry = old.get(text) or polib.POEntry(msgid=text)
        if text not in old and (close := get_close_matches(text, gone, n=1)):
            entry = polib.POEntry(
                msgid=text, msgstr=old[close[0]].msgstr, flags=["fuzzy"], previous_msgid=close[0]
            )
        entry.occurrences = [(place, "")]
        catalogue.append(entry)


def main() -> None:
    texts, left = english(), []
    for language in LANGUAGES[1:]:
        catalogue = polib.pofile(str(asset(f"{language}.po")), wrapwidth=0)
        update(catalogue, texts)
        catalogue.save(newline="\n")
        left += [f"{language}: {problem}" for problem in problems(catalogue, texts)]
    print(*left, f"{len(texts)} texts, {len(left)} problems", sep="\n")
    sys.exit(bool(left))


if __name__ == "__main__":
    main()
