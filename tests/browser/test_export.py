"""Everything in the Export menu is saved or copied, and then put to use."""

import ast
import base64
import json
import shutil
import struct
import subprocess
from xml.etree import ElementTree

import pytest
from browser.driving import document, settle, visit
from playwright.sync_api import expect

from backpath.examples import example

TITLE = 'It\'s "x" </title><img src=x> $(echo no) `no` $\\input{x}$ 反向传播'
TITLED = example("mazur") | {"title": TITLE}
LOSS = 0.2983711087600027


def choose(page, selector):
    page.locator(".export-button").click()
    page.locator(f".export-menu {selector}").click()


def saved(page, selector):
    with page.expect_download() as download:
        choose(page, selector)
    return download.value.path().read_bytes()


def copied(page, key):
    choose(page, f'[data-export="{key}"]')
    page.locator(".notice").wait_for()
    return page.evaluate("navigator.clipboard.readText()")


@pytest.fixture
def copying(new_page):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    visit(page, TITLED)
    return page


def test_a_table_with_chinese_names_is_marked_as_utf_8(page):
    visit(page, {"equations": "损失 = 2 * 权重", "values": {"权重": 3}})
    table = saved(page, '[data-export="csv"]').decode()
    assert table.startswith("\ufefflayer,name,")
    assert "1,权重,,,,,3.0,2.0" in table


def test_files_hold_the_networks_numbers_and_its_title_as_text(page):
    visit(page, TITLED)
    assert json.loads(saved(page, '[data-export="json"]'))["loss"] == pytest.approx(LOSS)
    assert float(saved(page, '[data-export="csv"]').split(b",")[-2]) == pytest.approx(LOSS)
    script = ast.parse(saved(page, '[data-export="pytorch"]'))
    assert TITLE in [node.value for node in ast.walk(script) if isinstance(node, ast.Constant)]
    latex = saved(page, '[data-export="latex"]').decode()
    assert "0.2984" in latex
    assert "\\input" not in latex
    assert "0.2984" not in saved(page, '[data-export="latex_blank"]').decode()


DIFFERENCE = """async ([shot, picture]) => {
  const [one, other] = await Promise.all([shot, picture].map(async (src) => {
    const image = Object.assign(new Image(), { src });
    await image.decode();
    return image;
  }));
  const [width, height] = [one.width >> 2, one.height >> 2];
  const pixels = (image, margin) => {
    const context = new OffscreenCanvas(width, height).getContext("2d");
    context.imageSmoothingQuality = "high";
    // Above the figure there may be a heading.
    const across = image.width - 2 * margin;
    const down = (across * one.height) / one.width;
    context.drawImage(image, margin, image.height - margin - down, across, down, 0, 0, width, height);
    return context.getImageData(0, 0, width, height).data;
  };
  const [shown, made] = [pixels(one, 0), pixels(other, (12 * other.width) / (one.width + 24))];
  const differing = (from) => shown.filter((value, at) => Math.abs(value - from(at)) > 40).length;
  return differing((at) => made[at]) / differing((at) => made[at % 4]);
}"""


def data_url(kind, content):
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


@pytest.mark.parametrize(
    ("name", "view", "scheme"),
    [
        ("lecture", {"select": "0:z:0,0:grad"}, "light"),
        ("vanishing", {}, "dark"),
        ("learn_moons", {"tab": "train"}, "light"),
    ],
)
def test_each_figure_is_saved_as_it_looks(new_page, name, view, scheme):
    page, blank = new_page(color_scheme=scheme), new_page()
    visit(page, name, **view)
    page.locator(".export-button").click()
    page.locator(".export-menu .picture").first.wait_for()
    figures = page.locator(".export-menu .picture").evaluate_all("(all) => all.map((one) => one.dataset.picture)")
    page.keyboard.press("Escape")
    assert len(figures) > 1
    for figure in figures[:2]:
        svg, png = (saved(page, f'[data-picture="{figure}"] :text-is("{kind}")') for kind in ("SVG", "PNG"))
        assert b"var(--" not in svg
        assert b"data:font/woff2" in svg
        assert max(struct.unpack(">II", png[16:24])) >= 2000
        shot = page.locator(f'[data-figure="{figure}"] svg').first.screenshot()
        for picture in (data_url("svg+xml", svg), data_url("png", png)):
            # Of the pixels that an empty picture would get wrong, this share is wrong. Controls lie over some figures.
            assert blank.evaluate(DIFFERENCE, [data_url("png", shot), picture]) < 0.5, figure


def test_a_first_picture_has_all_its_letters_although_one_needs_a_second_font(page):
    visit(page, "lecture", notation="ng")
    first, second = (saved(page, '[data-picture="diagram"] :text-is("PNG")') for _ in range(2))
    assert len(first) == pytest.approx(len(second), rel=0.01)


def test_the_diagrams_numbers_stay_text_in_its_svg(page):
    visit(page, TITLED)
    root = ElementTree.fromstring(saved(page, '[data-picture="diagram"] :text-is("SVG")'))
    assert {"0.298", "0.593"} <= {text.strip() for text in root.itertext()}
    assert not [element for element in root.iter() if element.tag.endswith(("img", "script", "foreignObject"))]


def test_the_printable_solution_prints_whole_and_alone(page, tmp_path):
    visit(page, TITLED)
    choose(page, '[data-export="print"]')
    expect(page.locator(".solution h1")).to_have_text(TITLE)
    expect(page.locator(".worked-lines").last).to_contain_text("0.149781")
    expect(page.locator(".solution .katex-error")).to_have_count(0)
    page.pdf(path=tmp_path / "solution.pdf")
    page.get_by_role("button", name="Without answers").click()
    expect(page.locator(".blank-lines p")).to_have_count(37)
    expect(page.locator(".solution")).not_to_contain_text("0.2984")
    page.keyboard.press("Escape")
    expect(page.locator(".solution")).to_have_count(0)
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext to read the printed pages")
    printed = subprocess.check_output(["pdftotext", tmp_path / "solution.pdf", "-"]).decode()
    assert "0.149781" in printed
    assert "Copy link" not in printed


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("sh")), reason="needs curl and a shell")
@pytest.mark.parametrize("samples", [1, 4000])
def test_the_curl_command_runs(copying, samples):
    visit(copying, TITLED | {key: TITLED[key] * samples for key in ("inputs", "targets")})
    command = copied(copying, "curl")
    assert TITLE in command.replace("\\u0027", "'").replace('\\"', '"').replace("\\\\", "\\")
    answer = subprocess.run(["sh"], input=command.encode(), capture_output=True, check=True).stdout
    assert json.loads(answer)["loss"] == pytest.approx(samples * LOSS)


def test_the_embed_link_opens_the_network_without_the_header(copying, new_page):
    page = new_page()
    page.goto(copied(copying, "embed_link"))
    settle(page)
    assert document(page) == document(copying)
    expect(page.locator(".header")).to_have_count(0)


def test_the_iframe_code_works_in_a_course_page(copying, new_page):
    page = new_page()
    course = '<meta charset="utf-8"><link rel="icon" href="data:,">' + copied(copying, "embed_code")
    page.route("**/course", lambda route: route.fulfill(body=course, content_type="text/html"))
    page.goto("/course")
    expect(page.locator("iframe")).to_have_attribute("title", TITLE)
    expect(page.frame_locator("iframe").locator('.mark[data-address=":loss:"]').first).to_contain_text("0.298")
