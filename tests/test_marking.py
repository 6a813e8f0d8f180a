"""Marking hand-ins: credit, the gradebook, and piles with anything in them."""

import base64
import csv
import json
import zipfile
import zlib
from email.message import EmailMessage
from io import BytesIO, StringIO
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
from classroom import handed_in, set_homework, worked

import backpath
from backpath.cli import fragment_of_file, main
from backpath.homework import pile

FROZEN = Path(__file__).parent / "frozen"
ASSIGNMENT = set_homework()
PRODUCT = backpath.assign(
    {"equations": "p = x / y\nq = p * z\nf = q * q", "values": {"x": 1, "y": 3, "z": 2}},
    ask=[{"layer": 0, "name": name} for name in "pqf"],
)


def verdicts(book):
    return [answer.verdict for answer in book.students[0].answers]


def rows(text):
    return list(csv.DictReader(StringIO(text)))


def zipped(files, method=zipfile.ZIP_DEFLATED):
    content = BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, given in files.items():
            archive.writestr(name, json.dumps(given) if isinstance(given, dict) else given)
    return content.getvalue()


def link_to(hand_in):
    packed = base64.urlsafe_b64encode(zlib.compress(json.dumps(hand_in).encode())).decode().rstrip("=")
    return f"https://example.org/backpath/#handin={packed}"


def test_a_released_hand_in_gets_the_same_marks():
    links = json.loads((FROZEN / "homework_1_numbers.json").read_bytes())
    for assignment, hand_in in [
        (FROZEN / "assignment_1.json", links["hand_in_link"]),
        (links["assignment_link"], FROZEN / "hand_in_1.json"),
    ]:
        book = backpath.mark(assignment, hand_in)
        assert verdicts(book) == ["right"] * 3 + ["wrong"] + ["follows"] * 4
        assert (book.students[0].student, book.students[0].score) == ("Zoë 张", 7)


def test_a_class_is_marked_and_summed_up():
    slips = [None] * 4 + ["no_slope"] * 3 + ["made_up"] * 2
    hand_ins = [handed_in(ASSIGNMENT, f"s{at}", slip) for at, slip in enumerate(slips)]
    hand_ins[0]["answers"][1]["value"] = "0.98765"
    told = []
    book = backpath.mark(ASSIGNMENT, hand_ins[::-1], lambda *at: told.append(at), follow_through=0.5)
    assert told == [(done, 9) for done in range(1, 10)]
    assert [one.score for one in book.students] == [7, 8, 8, 8, 5, 5, 5, 5, 5]
    assert book.mean == pytest.approx(56 / 9)
    assert [(at, book.questions[at]["first_wrong"]) for at in book.first_wrong] == [(3, 5), (1, 1)]
    assert [(slip["name"], slip["students"], slip["certain"]) for slip in book.slips] == [("no_slope", 3, 3)]
    row = rows(book.csv)[4]
    assert [row[key] for key in ("student", "score", "out_of", "percent", "slips")] == [
        "s4",
        "5",
        "8",
        "62.5",
        "no_slope",
    ]
    assert (row["first_wrong"], row["∂C/∂z^[2]_1"], row["∂C/∂w^[1]_11"]) == ("∂C/∂z^[2]_1", "0", "0.5")
    right = worked(backpath.dump(backpath.variant(ASSIGNMENT, "s4")))[3]
    assert f"∂C/∂z^[2]_1 is {right:.4g}; you wrote" in row["feedback"]
    assert "slope σ′(z) was left out" in row["feedback"]
    assert "得分：7 / 8" in backpath.mark(ASSIGNMENT, hand_ins[4], language="zh").students[0].feedback


def test_the_numbers_come_from_the_name_and_not_from_the_hand_in():
    copied = handed_in(ASSIGNMENT, "Ada") | {"student": "Bo"}
    assert "right" not in verdicts(backpath.mark(ASSIGNMENT, copied))
    with_numbers = copied | {"network": backpath.dump(backpath.variant(ASSIGNMENT, "Ada"))}
    assert not backpath.mark(ASSIGNMENT, with_numbers).students


@pytest.mark.parametrize(
    ("typed", "expected", "score"),
    [
        (["1/3", "0,667", "4.44e-1"], "right right right", 3),
        (["0.33349", "0.66712", "0.4444"], "right right right", 3),
        (["0.33", "0.7", "0"], "more_digits more_digits more_digits", 0),
        (["0.333", "0.666", "0.4436"], "right rounding right", 3),
        (["3", "6", "36"], "wrong follows follows", 2),
        (["0.712", "1.4", "2.03"], "wrong more_digits follows", 1),
        (["0.71", "1.4", "2.0"], "wrong more_digits more_digits", 0),
        (["0.0000", "0.0000", "0.0000"], "wrong wrong wrong", 0),
        ([None, "two thirds", "NaN"], "blank unreadable wrong", 0),
    ],
)
def test_credit(typed, expected, score):
    book = backpath.mark(PRODUCT, backpath.hand_in(PRODUCT, "Ada", typed))
    assert (verdicts(book), book.students[0].score) == (expected.split(), score)


def test_an_exact_answer_needs_no_trailing_zeros():
    exact = backpath.assign({"equations": "f = x * y", "values": {"x": 0.5, "y": 3}}, ask=[{"layer": 0, "name": "f"}])
    assert verdicts(backpath.mark(exact | {"digits": 6}, backpath.hand_in(exact, "Ada", [1.5]))) == ["right"]


def test_a_small_number_does_not_follow_within_the_rounding_of_a_large_right_one():
    network = {"equations": "p = x / 7\nq = p * y", "values": {"x": 9000, "y": 1.37}}
    assignment = backpath.assign(network, ask=[{"layer": 0, "name": name} for name in "pq"])
    for q, verdict in [("0.169", "follows"), ("0.411", "wrong")]:
        assert verdicts(backpath.mark(assignment, backpath.hand_in(assignment, "A", ["0.123", q]))) == [
            "wrong",
            verdict,
        ]


def test_an_error_that_moves_a_number_little_is_not_taken_for_rounding():
    network = {"equations": "p = x / 7\nbig = y / 3\nq = big + p - 33", "values": {"x": 1, "y": 103}}
    assignment = backpath.assign(network, ask=[{"layer": 0, "name": name} for name in "pq"])
    for typed, expected in [(["0.113", "1.45"], ["wrong", "follows"]), (["0.143", "1.44"], ["right", "rounding"])]:
        assert verdicts(backpath.mark(assignment, backpath.hand_in(assignment, "A", typed))) == expected


def test_links_are_found_as_mail_scanners_and_web_pages_write_them(tmp_path):
    mailed, posted = (link_to(handed_in(ASSIGNMENT, name)) for name in ("Mailed", "Posted"))
    (tmp_path / "mail.txt").write_text(f"https://example.org/?url={quote(mailed, safe='')}&data=1")
    (tmp_path / "text.html").write_text(f'<a href="{posted}">{posted[:60]}…</a>', "utf-8")
    book = backpath.mark(ASSIGNMENT, tmp_path)
    assert ([(one.student, one.score) for one in book.students], book.skipped) == ([("Mailed", 8), ("Posted", 8)], [])


def test_names_stay_text():
    names = ["=1+1", "+x", "-2", "@SUM(A1)", "\t=cmd", "＝A1", 'a;=b,"c"', "张伟", "../../up", "up"]
    book = backpath.mark(PRODUCT, [backpath.hand_in(PRODUCT, name, ["=A1;=2", "", ""]) for name in names])
    table = list(csv.reader(StringIO(book.csv)))
    assert {row[0] for row in table[1:]} == {
        *("'=1+1", "'+x", "'-2", "'@SUM(A1)", "'=cmd", "'＝A1", 'a;\'=b,"c"', "张伟", "../../up", "up")
    }
    split = csv.reader(StringIO(book.csv), delimiter=";")
    assert [cell for row in [*table, *split] for cell in row if cell.lstrip().startswith(tuple("=+-@"))] == []
    files = book.feedback_files()
    assert len(files) == len(names)
    assert all(Path(name).name == name for name in files)


def test_of_two_hand_ins_the_later_counts():
    late = handed_in(ASSIGNMENT, "ada  BYRON") | {"saved": "2027-01-02T09:00:00-05:00"}
    early = handed_in(ASSIGNMENT, "Ada Byron", "no_slope") | {"saved": "2027-01-02T12:00:00Z"}
    for both in ([late, early], [early, late]):
        book = backpath.mark(ASSIGNMENT, both)
        assert [one.score for one in book.students] == [8]
        assert [(one.kind, "other answers" in one.reason["en"]) for one in book.skipped] == [("duplicate", True)]


@pytest.fixture
def messy(tmp_path):
    """A course site's zip, in a folder with much else."""
    good = {name: handed_in(ASSIGNMENT, name) for name in "ABCDEFG"}
    other = set_homework(title="Week 3", vary=[])
    (folder := tmp_path / "in").mkdir()
    (tmp_path / "week2.json").write_text(json.dumps(ASSIGNMENT))
    within = {
        "A/a.json": good["A"],
        "B/b.zip": zipped({"b.json": good["B"], "deeper.zip": zipped({"g.json": good["G"]})}),
        "C/text.html": f'<p><a href="{link_to(good["C"])}">{link_to(good["C"])}</a></p>',
        "__MACOSX/._a.json": "\0",
        "big.json": " " * 2_000_000,
    }
    files = {
        "all.zip": zipped(within),
        "d.json": json.dumps(good["D"]).encode("utf-16"),
        "form.csv": f"E,{link_to(good['E'])}\nF,{link_to(good['F'])[:-30]}\n".encode(),
        "a copy.json": good["A"],
        "cut.json": json.dumps(good["G"])[:-9].encode(),
        "scan.pdf": b"%PDF-1.7\xff\x00",
        "empty.json": b"",
        "broken.zip": zipped(within)[:200],
        "bzip.zip": zipped({"g.json": good["G"]}, zipfile.ZIP_BZIP2),
        "week3.json": backpath.hand_in(other, "G", [1] * 8),
        "newer.json": good["G"] | {"hand_in": 2},
        "nameless.json": good["G"] | {"student": " "},
        "extra.json": good["G"] | {"answers": [{"of": {"name": "loss"}, "value": "1"}]},
        "week2.json": ASSIGNMENT,
        ".DS_Store": b"\0",
    }
    for name, content in files.items():
        (folder / name).write_bytes(json.dumps(content).encode() if isinstance(content, dict) else content)
    return folder


LEFT_OUT = {
    "all.zip/A/a.json": ("duplicate", "the same answers"),
    "all.zip/B/b.zip/deeper.zip": ("damaged", "2 deep"),
    "all.zip/big.json": ("damaged", "larger than 1 MB"),
    "broken.zip": ("damaged", "zip is damaged"),
    "bzip.zip/g.json": ("damaged", "cannot be unpacked"),
    "cut.json": ("damaged", "ends too soon"),
    "empty.json": ("damaged", "not a hand-in"),
    "extra.json": ("damaged", "does not ask"),
    "form.csv (2)": ("damaged", "cut off"),
    "nameless.json": ("damaged", "name or id"),
    "newer.json": ("damaged", "Update Backpath"),
    "scan.pdf": ("damaged", "not a hand-in"),
    "week3.json": ("foreign", "Week 3"),
}


def test_what_cannot_be_marked_is_listed_and_stops_nothing(messy):
    book = backpath.mark(ASSIGNMENT, messy)
    assert [(one.student, one.score) for one in book.students] == [(name, 8) for name in "ABCDE"]
    found = {one.source.removeprefix(f"{messy}/"): one for one in book.skipped}
    assert found.keys() == LEFT_OUT.keys()
    for name, (kind, words) in LEFT_OUT.items():
        assert found[name].kind == kind
        assert words in found[name].reason["en"]


def test_http_gives_the_same_gradebook_in_parts(api, messy):
    read = [
        api.post(f"/api/homework/read?name={path}", content=path.read_bytes()).json()
        for path in sorted(messy.glob("[!.]*"))
    ]
    (assignment,) = [one["content"] for found in read for one in found["assignments"]]
    parts = [
        api.post("/api/homework/mark", {"assignment": assignment, "hand_ins": one["hand_ins"]}).json() for one in read
    ]
    earlier = {key: [one for part in read + parts for one in part.get(key, [])] for key in ("students", "skipped")}
    whole, book = (
        api.post("/api/homework/mark", {"assignment": assignment, **earlier}).json(),
        backpath.mark(ASSIGNMENT, messy),
    )
    assert whole["csv"] == book.csv
    assert whole["skipped"] == [one.model_dump() for one in book.skipped]
    with zipfile.ZipFile(BytesIO(base64.b64decode(whole["feedback_zip"]))) as archive:
        assert {name: archive.read(name).decode() for name in archive.namelist()} == book.feedback_files()


def test_the_command(messy, capfd, monkeypatch):
    monkeypatch.chdir(messy.parent)
    main(["mark", "week2.json", "in", link_to(handed_in(ASSIGNMENT, "张伟", "no_slope"))])
    table, said = capfd.readouterr()
    assert [(row["student"], row["score"]) for row in rows(table)][-2:] == [("E", "8"), ("张伟", "7")]
    assert all(words in said for words in ("Marking: ", "6 students marked", "slope", "13 not marked", "scan.pdf"))

    main(["mark", "week2.json", "--csv", "marks.csv", "in/all.zip", "--feedback", "out", "--language", "zh"])
    assert capfd.readouterr().out == ""
    assert Path("marks.csv").read_bytes().startswith(b'\xef\xbb\xbf"student"')
    assert Path("out/feedback-B.txt").read_text("utf-8") == "Week 2 · B\n得分：8 / 8\n"
    for arguments, words in [
        (["week2.json", "inn"], "inn: No such file"),
        (["in/d.json", "in"], "not an assignment"),
        (["week2.json", "in", "--csv", "week2.json"], "one of the files to read"),
    ]:
        with pytest.raises(SystemExit, match=words):
            main(["mark", *arguments])


def test_a_pile_past_its_limits_is_refused(api, monkeypatch):
    many = zipped({f"{number}.json": "" for number in range(pile.MOST_FILES + 1)})
    assert "5,000 files" in api.post("/api/homework/read?name=all.zip", content=many).json()["detail"][0]["msg"]
    crowd = {"assignment": ASSIGNMENT, "hand_ins": [{"content": {}}] * pile.MOST_FILES}
    assert "Send them in parts" in api.post("/api/homework/mark", crowd).json()["detail"][0]["msg"]
    bomb = link_to({"hand_in": 1, "student": " " * 50_000_000})
    assert "larger than 1 MB" in backpath.mark(ASSIGNMENT, bomb).skipped[0].reason["en"]
    monkeypatch.setattr(pile, "MOST_UNPACKED", 2**20)
    with pytest.raises(backpath.InputError, match="unpack to 1 MB"):
        pile.Pile().read("all.zip", BytesIO(zipped(dict.fromkeys("ab", " " * 600_000))))


def test_the_command_opens_an_assignment_for_a_student():
    fragment = fragment_of_file(FROZEN / "assignment_1.json")
    assert fragment.startswith("#homework=")
    assert backpath.mark(fragment, FROZEN / "hand_in_1.json").students[0].score == 7


def test_made_up_numbers_earn_nothing():
    random = np.random.default_rng(0)
    sheets = [[text] * 8 for text in ("99", "1", "0.001", "1e-30", "0")]
    sheets += [[f"{one:#.3g}" for one in random.uniform(-100, 100, 8)] for _ in range(15)]
    book = backpath.mark(ASSIGNMENT, [backpath.hand_in(ASSIGNMENT, at, sheet) for at, sheet in enumerate(sheets)])
    assert [one.score for one in book.students] == [0] * 20
    ones = next(one for one in book.students if one.student == "1")
    assert all(round(one.expected) == 1 for one in ones.answers if one.verdict == "more_digits")


@pytest.mark.parametrize("encoding", ["quoted-printable", "base64"])
def test_a_saved_mail_gives_its_links_and_attachments_once(tmp_path, encoding):
    mail, link = EmailMessage(), link_to(handed_in(ASSIGNMENT, "Ada"))
    mail.set_content(f"Here it is: {link}", cte=encoding)
    mail.add_alternative(f'<a href="{link}">mine</a>', "html", cte=encoding)
    mail.add_attachment(json.dumps(handed_in(ASSIGNMENT, "Bo")).encode(), "application", "json", filename="bo.json")
    mail.add_attachment(b"GIF89a", "image", "gif", filename="logo.gif")
    (tmp_path / "mail.eml").write_bytes(mail.as_bytes())
    book = backpath.mark(ASSIGNMENT, tmp_path / "mail.eml")
    assert ([(one.student, one.score) for one in book.students], book.skipped) == ([("Ada", 8), ("Bo", 8)], [])


def test_two_names_that_are_one_id_are_both_named():
    [skipped] = backpath.mark(ASSIGNMENT, [handed_in(ASSIGNMENT, name) for name in ("Ann Ali", "Anna Li")]).skipped
    assert all(name in skipped.reason["en"] for name in ("Ann Ali", "Anna Li"))


def test_a_lecturer_is_told_of_givens_that_students_cannot_see():
    with pytest.warns(UserWarning, match="only the first 16 samples"):
        backpath.assign({"layers": [{"units": 1}], "inputs": [[1]] * 17, "targets": [[2]] * 17}, ask=[{"name": "loss"}])


def test_all_that_is_offered_of_masked_attention_can_be_asked(api):
    network = backpath.examples.example("block_attention")
    parts = api.post("/api/homework/choices", {"network": network}).json()["parts"]
    ask = [box["of"] for part in parts if part["phase"] == "forward" for row in part["rows"] for box in row]
    assert sum(of["name"] == "S" for of in ask) == 6
    assert api.post("/api/homework/set", {"network": network, "ask": ask}).status_code == 200
