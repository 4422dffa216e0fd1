import ast
import re

import polib
import pytest
from matplotlib.font_manager import get_font

from mnist_course.edition.lessons import lesson_paths, make_edition, source_of
from mnist_course.exercises import images
from mnist_course.support.files import asset
from mnist_course.support.language import set_language
from tools.exercise_cells import exercises_of
from tools.translations import english, extract_messages, mismatches, problems, update

REJECTED_TERMS = {  # an English term, and the Korean variants that its entries must not use
    "argument": "인수",
    "dashed": "파선",
    "dataclass": "데이터 클래스",
    "edge": "윤곽|엣지|(가로|세로|쪽) 경계|경계 검출",
    "epoch": "에폭",
    "float": "실수형|실수로 바|정수와 실수",  # 실수 alone is also a mistake
    "gradient": "그래디언트|경사하강법",
    "label": "라벨",
    "logarithm": "음수를 붙인",
    "overfit": "과적합",
    "parameter": "매개변수",
    "recorder": "기록기",
    "remedy": "처방",
    "scoreboard": "점수판|순위표",
}


def test_the_korean_catalogue_is_complete_and_faithful():
    assert problems(polib.pofile(str(asset("ko.po"))), english()) == [], "run: python run.py translations"


def test_the_korean_catalogue_has_one_term_for_each_thing():
    assert not [
        (term, variant[0], entry.msgid[:70])
        for entry in polib.pofile(str(asset("ko.po")))
        for term, variants in REJECTED_TERMS.items()
        if term in entry.msgid.lower() and (variant := re.search(variants, entry.msgstr))
    ]


@pytest.mark.parametrize(
    "wrong", [("0.95", "0.59"), ("`x`", "`y`"), ("$a$", "$b$"), ("b.md", "c.md"), ("{n}", "")]
)
def test_an_unfaithful_translation_is_noticed(wrong):
    text = "0.95 of `x` and $a$ in [{n}](b.md)"
    assert list(mismatches(text, text.replace(*wrong))) and not list(
        mismatches(text, text.replace("and", "와"))
    )


@pytest.mark.parametrize(
    ("text", "template", "right", "wrong"),
    [
        ("It takes two seconds.", "{}초", "2", "3"),
        ("990 sevens", "{}이 990개", "7", "1"),
        ("Twenty-five of each", "{}장씩", "25", "20"),
        ("three hundred ideas", "{}개", "300", "3"),
        ("about a thousand", "{}개쯤", "1,000", "100"),
        ("over a million photos", "{} 장", "100만", "100"),
        ("eleven million", "{} 개", "1,100만", "11만"),
        ("the third axis", "{}번째 축", "3", "1"),
        ("twice the error", "오차의 {}배", "2", "4"),
        ("Doubling it", "{}배로", "2", "3"),
        ("a tenth", "{}분의 1", "10", "100"),
        ("a random sixth", "6분의 {}", "1", "5"),
        ("two thirds", "3분의 {}", "2", "1"),
        ("half of it", "{}분의 1", "2", "30"),
        ("a quarter", "{}분의 1", "4", "3"),
        ("two and a half pixels", "{}픽셀", "2.5", "2"),
        ("up to a minute", "{}분", "1", "2"),
        ("half a minute", "{}초", "30", "1"),
        ("an hour and a half", "{}시간 30분", "1", "2"),
    ],
)
def test_a_spelled_number_may_become_its_own_digits_and_no_others(text, template, right, wrong):
    assert not list(mismatches(text, template.format(right)))
    assert list(mismatches(text, template.format(wrong)))


@pytest.mark.parametrize(
    ("text", "translation"),
    [
        ("It takes 2 seconds.", "이 초 걸립니다."),
        ("two of the 3s", "2개"),
        ("3 layers", "3층 3개"),
        ("a few seconds", "2초"),
        ("a few hundred, or hundreds", "100개"),
        ("a network that is often alone", "1개"),
        ("`three` is an image", "`three`는 3입니다"),
    ],
)
def test_a_lost_or_invented_number_is_noticed(text, translation):
    assert list(mismatches(text, translation))


def test_a_reworded_text_is_outdated_until_it_is_revised():
    catalogue = polib.POFile()
    catalogue.append(polib.POEntry(msgid="The loss falls.", msgstr="손실이 줄어듭니다."))
    texts = {"The loss falls fast.": "lesson"}
    update(catalogue, texts)
    assert catalogue[0].msgstr and "outdated" in problems(catalogue, texts)[0]


def without_words(source):
    """The syntax tree, with every string emptied, and the fields of an f-string in any order."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            node.values = sorted(
                (part for part in node.values if not isinstance(part, ast.Constant)), key=ast.dump
            )
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = ""
    return ast.dump(tree)


@pytest.mark.parametrize("path", lesson_paths(), ids=lambda path: path.stem)
def test_the_editions_code_differs_only_in_its_words_and_its_language(path):
    en, ko = (
        [source_of(cell) for cell in make_edition(path, language)["cells"] if cell["cell_type"] == "code"]
        for language in ("en", "ko")
    )
    (imports,) = (number for number, source in enumerate(ko) if " as exercises" in source)
    assert all('seed = start_lesson("ko")' in ko[number] for number in (0, imports))
    ko[imports] = ko[imports].rpartition("from mnist_course.lesson")[0]
    assert list(map(without_words, ko)) == list(map(without_words, en))


def test_the_font_has_every_korean_letter_of_the_catalogue():
    letters = set(re.findall("[가-힣]", asset("ko.po").read_text(encoding="utf-8")))
    assert {
        letter for letter in letters if ord(letter) not in get_font(asset("hangul.otf")).get_charmap()
    } == set()


def test_messages_are_extracted_from_f_strings():
    source = """text = f"{_('inside')} {N_('marked')}" + L_("plain" " joined") + _(variable)"""
    assert list(extract_messages(source)) == ["inside", "marked", "plain joined"]
    with pytest.raises(ValueError, match="f-string"):
        list(extract_messages('_(f"{count} images")'))


def find_english(markdown):
    """Each run of two or more English words outside code, formulas and glosses in parentheses."""
    prose = re.sub(r"(?s)(`+).*?\1|\$.*?\$|\([^()]*\)", "·", markdown)
    return re.findall(r"[A-Za-z]{2,}(?: [A-Za-z]{2,})+", prose)


def test_english_in_a_report_is_detected():
    assert find_english("✗ **Not yet.** `return image` 값을 (learning rate) 보세요.") == ["Not yet"]


def raise_error(*arguments):
    raise ValueError


def test_a_wrong_answer_is_reported_in_korean():
    set_language("ko")
    for answer in lambda image: 1 - image, lambda image: image.T, raise_error, print, 5:
        text = images.negative.check(answer).text
        assert text.startswith("✗ **아직 정답이 아닙니다.**") and not find_english(text)


@pytest.mark.slow
@pytest.mark.parametrize("path", lesson_paths(), ids=lambda path: path.stem)
def test_every_check_reports_in_korean(path):
    set_language("ko")
    for exercise in exercises_of(path).values():
        sources = [exercise.source, exercise.stub, *map(exercise.edited, exercise.mistakes)]
        for answer in [
            *map(exercise.build, sources),
            raise_error,
            lambda *arguments: None,
            lambda *arguments: 0.5,
        ]:
            text = exercise.check(answer).text
            assert re.search("[가-힣]", text) and not find_english(text), text
