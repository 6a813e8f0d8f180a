"""The Data tab: editing samples, built-in sets, and a table of one's own."""

import numpy as np
from browser.driving import document, settle, visit
from playwright.sync_api import expect
from workbooks import xlsx

from backpath import from_table, read_table
from backpath.data.recipes import dataset

PASTE = """(element, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  element.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true}));
}"""
DROP = """(element, [name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  element.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settle(page)


def cell(page, key):
    return page.locator(f'.samples [data-address="{key}"]')


def forgive_refusals(problems):
    problems[:] = [problem for problem in problems if "status of 422" not in problem]


def test_samples_are_typed_pasted_added_and_removed(page):
    visit(page, {"layers": [{"W": [[1, 1]]}], "inputs": [[1, 2]], "targets": [[3]]}, tab="data")
    cell(page, ":inputs:0,1").click()
    page.keyboard.type("4\n")
    expect(cell(page, ":losses:0")).to_have_text("2")
    press(page, "Add a copy")
    cell(page, ":inputs:1,1").evaluate(PASTE, "5\t6\n7\t8\n")
    settle(page)
    assert (document(page)["inputs"], document(page)["targets"]) == ([[1, 4], [1, 5], [1, 7]], [[3], [6], [8]])
    press(page, "Remove its target")
    assert document(page)["targets"] == [[3], None, [8]]
    press(page, "Remove")
    assert document(page)["inputs"] == [[1, 4], [1, 7]]
    cell(page, ":inputs:0,1").evaluate(PASTE, "1\t2\t3")
    expect(page.locator(".notice")).to_contain_text("room for 2")


def test_the_steps_of_a_sequence_are_rows(page):
    visit(page, "tanh_rnn", tab="data")
    cell(page, ":inputs:0,3,0").evaluate(PASTE, "9\t1\n8\t2")
    settle(page)
    assert document(page)["inputs"] == [[[1], [0.5], [-0.5], [9], [8]]]
    cell(page, ":inputs:0,1,0").click()
    press(page, "Remove the target at step 2")
    assert document(page)["targets"] == [[[0.5], None, [1], [1], [2]]]


def test_a_built_in_set_keeps_the_readers_own_hidden_layers(page):
    layers = [{"units": 5, "activation": "elu"}, {"units": 1}]
    visit(page, {"layers": layers, "inputs": [[1]], "targets": [[1]]}, tab="data")
    press(page, "Three blobs")
    page.get_by_role("slider", name="Noise").fill("6")
    settle(page)
    found, drawn = document(page), dataset("blobs", noise=0.3)
    assert (found["inputs"], found["test"], found["loss"]) == (drawn.inputs, drawn.test, "cross_entropy")
    assert [(np.shape(layer["W"]), layer["activation"]) for layer in found["layers"]] == [
        ((5, 2), "elu"),
        ((3, 5), "softmax"),
    ]


def test_a_dropped_file_is_previewed_checked_and_trained_on(page, problems):
    rows = [f"{n + 1};{n % 2 * 3},{n % 7};-{n % 5},5;{('猫', '<i>狗</i>')[n % 2]}" for n in range(40)]
    rows[20] = "21;;-1,5;猫"
    content = "\r\n".join(["宠物体重记录", "", "编号;体重;温度;类别", *rows]).encode("gbk")
    visit(page, "lecture")
    page.locator(".stage").evaluate(DROP, ["pets.csv", list(content)])
    expect(page.locator(".import [role=alert]")).to_contain_text("Row 24, column “体重”: the cell is empty")
    expect(page.get_by_role("button", name="Train on this")).to_be_disabled()
    press(page, "Leave out that row")
    expect(page.locator(".import footer")).to_contain_text("2 inputs → 2 classes: <i>狗</i>, 猫. 1 incomplete row")
    press(page, "Train on this")
    assert document(page)["data"]["input_names"] == ["体重", "温度"]
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator('[data-figure-of="train_accuracy"]')).to_have_text("100%", timeout=30_000)
    forgive_refusals(problems)


def test_a_pasted_series_becomes_sequences_once_its_commas_are_explained(page, problems):
    visit(page, "lecture", tab="data")
    page.locator("body").evaluate(PASTE, "day\tsales\n" + "".join(f"d{n}\t1,{100 + n * n}\n" for n in range(21)))
    expect(page.locator(".import [role=alert]")).to_contain_text("decimals or thousands")
    page.get_by_label("Decimal mark").select_option("point")
    page.get_by_label("Standardise").uncheck()
    settle(page)
    press(page, "Train on this")
    found = document(page)
    assert (found["inputs"][0], found["targets"][0][-1]) == ([[1100], [1101], [1104], [1109]], [1116])
    expect(page.locator(".sequence")).to_have_count(4)
    forgive_refusals(problems)


def test_a_series_with_its_newest_date_first_is_turned_round(page):
    visit(page, "lecture", tab="data")
    page.locator("body").evaluate(
        PASTE, "date\tsales\n" + "".join(f"2024-03-{n:02}\t{n * n}\n" for n in range(21, 0, -1))
    )
    expect(page.locator(".import")).to_contain_text("read from the bottom up")
    page.get_by_label("Standardise").uncheck()
    settle(page)
    press(page, "Train on this")
    assert document(page)["inputs"][0] == [[1], [4], [9], [16]]


def choose_file(page, name, content):
    page.locator(".drop-zone input").set_input_files({"name": name, "mimeType": "", "buffer": content})


def test_a_workbook_opens_at_its_data_and_its_other_sheets_can_be_picked(page, problems):
    rows = [[n + 1, f"2024-01-{n + 10}", n * 7 % 5 + 0.5, "+-"[n % 2]] for n in range(8)]
    sheets = {
        "Blank": [],
        "Tests": [["id", "day", "dose", "result"], [None, None, "mg"], *rows],
        "Waves": [["v"], [1], [4]],
    }
    visit(page, "lecture")
    page.locator(".stage").evaluate(DROP, ["lab.xlsx", list(xlsx(sheets))])
    expect(page.locator(".column-kind")).to_have_text(["an id", "dates", "numbers", "labels"])
    expect(page.locator(".import footer")).to_contain_text("1 input → 2 classes: +, -.")
    expect(page.locator(".skipped summary")).to_have_text("Not read as samples: mg")
    page.get_by_label("Sheet").select_option(label="Blank")
    expect(page.locator(".import [role=alert]")).to_have_text("Sheet “Blank”: The file has no rows of data.")
    page.get_by_label("Sheet").select_option(label="Waves")
    expect(page.locator(".column-name")).to_have_text(["v"])
    page.get_by_label("Standardise").uncheck()
    press(page, "Train on this")
    assert (document(page)["inputs"], document(page)["targets"]) == ([[[1]]], [[[4]]])
    forgive_refusals(problems)


def test_na_among_labels_can_be_taken_as_one(page, problems):
    visit(page, "lecture", tab="data")
    choose_file(page, "regions.csv", b"size,region\n1.5,EU\n2.5,NA\n3.5,EU\n4.5,AS\n5.5,NA\n")
    expect(page.locator(".import [role=alert]")).to_contain_text("Row 3, column “region”: “NA” is ambiguous")
    expect(page.locator("td.faulty")).to_have_text("NA")
    press(page, "Take “NA” as a label")
    expect(page.locator(".import footer")).to_contain_text("3 classes: AS, EU, NA.")
    page.get_by_label("Every cell of “region” is a label").click()
    press(page, "Leave out those rows")
    expect(page.locator(".import footer")).to_contain_text("2 classes: AS, EU. 2 incomplete rows")
    forgive_refusals(problems)


def test_a_sample_of_too_many_rows_is_offered(page, problems):
    content = ("x,y\n" + "".join(f"{n}.5,{n % 11}.25\n" for n in range(26_000))).encode()
    visit(page, "lecture", tab="data")
    choose_file(page, "many.csv", content)
    expect(page.get_by_role("button", name="Use 25,000 random rows")).to_be_visible(timeout=30_000)
    page.get_by_label("Standardise").uncheck()
    press(page, "Use 2,000 random rows")
    press(page, "Draw other rows")
    press(page, "Train on this")
    made = from_table(read_table(content), inputs=["x"], targets=["y"], sample=2000, seed=1)
    assert (document(page)["inputs"], document(page)["test"]) == (made.inputs, made.test)
    forgive_refusals(problems)
