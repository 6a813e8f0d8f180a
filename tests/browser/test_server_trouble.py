"""A server that is down, hangs or fails: the page says so, tries again, clears up, and mixes up no answers."""

import json

import pytest
from browser.driving import document, mark, read, settle, state, visit
from browser.test_check_tab import box, fill
from browser.test_keeping import forgive, set_weight
from playwright.sync_api import expect

from backpath.examples import example

PATIENT = 30_000


@pytest.fixture(autouse=True)
def failures_are_meant(problems):
    yield
    forgive(problems, "Failed to load resource")


def go_down(page):
    page.route("**/*", lambda route: route.abort())


def explanation(page, key):
    return page.locator(f'.explanation[data-of="{key}"]')


def test_the_inspector_never_explains_another_number_while_the_server_is_down(page):
    visit(page, select="0:z:0,0")
    go_down(page)
    mark(page, "1:a:0,1").click()
    expect(page.locator(".inspector .unexplained")).to_contain_text("Waiting for the server")
    expect(page.locator(".inspector .unexplained")).to_contain_text("a, layer 2, unit 2")
    expect(page.locator(".explanation")).to_have_count(0)
    page.unroute("**/*")
    expect(explanation(page, "1:a:0,1")).to_be_visible(timeout=PATIENT)
    expect(page.locator(".banner, .notice, .unexplained")).to_have_count(0)


def test_another_network_never_shows_the_numbers_of_the_last(page):
    visit(page)
    set_weight(page, "7")
    settle(page)
    go_down(page)
    state(page, "state/document", "m.open({ ...m.network.value, inputs: [[5, 6]] })")
    expect(page.locator(".banner.offline")).to_be_visible()
    assert state(page, "state/trace", "m.numberAt({ name: 'loss', index: [] })") is None
    expect(page.locator(".inspector svg[role=img]")).to_have_count(0)


def test_a_hung_server_is_announced_and_a_lost_call_is_sent_again(page):
    visit(page, select="0:z:0,0")
    page.clock.install()
    lost = []
    page.route("**/api/explain", lambda route: route.continue_() if lost else lost.append(route))
    with page.expect_request("**/api/explain"):
        mark(page, "1:a:0,1").click()
    page.clock.run_for(3500)
    expect(page.locator(".banner.slow")).to_be_visible()
    expect(page.locator(".explanation")).to_have_count(0)
    page.clock.run_for(7000)
    expect(explanation(page, "1:a:0,1")).to_be_visible()
    expect(page.locator(".banner")).to_have_count(0)


def test_one_failure_is_retried_in_silence(page):
    visit(page)
    page.route("**/api/trace*", lambda route: route.fulfill(status=500), times=1)
    set_weight(page, "-3")
    settle(page)
    assert read(mark(page, "0:z:0,0")) == 0
    expect(page.locator(".notice")).to_have_count(0)


@pytest.mark.parametrize("path", ["trace*", "explain"])
def test_lasting_failures_are_announced_keep_the_edit_and_clear_up(page, path):
    visit(page)
    page.route(f"**/api/{path}", lambda route: route.fulfill(status=500))
    set_weight(page, "-3")
    expect(page.locator(".banner.failed")).to_contain_text("status 500")
    page.unroute(f"**/api/{path}")
    expect(page.get_by_text("status 500")).to_have_count(0, timeout=PATIENT)
    settle(page)
    assert (document(page)["layers"][0]["W"][0][0], read(mark(page, "0:z:0,0"))) == (-3, 0)


def test_a_request_that_fills_the_server_is_named_and_not_sent_without_end(page):
    visit(page)
    page.clock.install()
    sent = []
    body = '{"detail":[{"loc":[],"message":{"key":"error.server_full"}}]}'
    page.route("**/api/trace*", lambda route: sent.append(route.fulfill(status=503, body=body)))
    set_weight(page, "-3")
    expect(page.locator(".banner.failed")).to_contain_text("memory")
    # In longer leaps of the clock, a call that is under way would count as lost.
    for _ in range(20):
        state(page, "state/api", "new Promise((done) => m.waiting.subscribe((calls) => calls || done()))")
        page.clock.run_for(5_000)
    assert len(sent) == 3
    assert document(page)["layers"][0]["W"][0][0] == -3


def test_a_refused_edit_is_taken_back_but_a_refused_file_stays_open_until_it_is_mended(page):
    def refuse_large_weights(route):
        body = '{"detail":[{"loc":[],"message":{"key":"error.no_targets"}}]}'
        refused = route.request.post_data_json["layers"][0]["W"][0][0] > 100
        route.fulfill(status=422, body=body) if refused else route.continue_()

    def weight():
        settle(page)
        return document(page)["layers"][0]["W"][0][0]

    visit(page)
    page.route("**/api/trace*", refuse_large_weights)
    set_weight(page, "500")
    expect(page.locator(".notice.error")).to_be_visible()
    assert weight() == 1
    saved = document(page)
    saved["layers"][0]["W"][0][0] = 300
    state(page, "state/document", f"m.open({json.dumps(saved)})")
    expect(page.locator(".banner.refused")).to_be_visible()
    assert weight() == 300
    set_weight(page, "200")
    assert weight() == 200
    page.reload()
    expect(page.locator(".banner.refused")).to_be_visible()
    assert weight() == 200
    set_weight(page, "2")
    expect(page.locator(".banner.refused")).to_have_count(0)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".banner.refused")).to_be_visible()
    assert weight() == 200


def test_of_the_links_pasted_while_the_server_is_down_the_last_opens_when_it_is_back(page):
    visit(page)
    go_down(page)
    for fragment in ("example=mazur", "example=xor&tab=weights"):
        page.evaluate(f"location.hash = '{fragment}'")
        expect(page.locator(".notice")).to_contain_text("as soon as the server answers")
    page.unroute("**/*")
    expect(page.locator(".network-button")).to_have_text("XOR", timeout=PATIENT)
    expect(page.locator(".weights-tab")).to_be_visible()
    expect(page.locator(".banner, .notice")).to_have_count(0)
    page.get_by_role("button", name="Undo").click()
    assert document(page) == example("lecture")


def test_a_page_whose_link_cannot_be_opened_yet_says_so_and_keeps_the_link(page):
    page.route("**/api/**", lambda route: route.fulfill(status=500))
    page.goto("/#example=xor")
    expect(page.locator(".notice")).to_be_visible()
    assert page.url.endswith("#example=xor")
    page.unroute("**/api/**")
    expect(page.locator(".network-button")).to_have_text("XOR", timeout=PATIENT)
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()


def test_an_example_that_is_waited_for_can_be_cancelled(page):
    visit(page)
    go_down(page)
    page.locator(".network-button").click()
    page.get_by_role("button", name="XOR", exact=True).click()
    page.locator(".notice").get_by_role("button", name="Cancel").click()
    page.unroute("**/*")
    expect(page.locator(".banner")).to_have_count(0, timeout=PATIENT)
    settle(page)
    assert document(page) == example("lecture")


def test_a_table_chosen_while_the_server_is_down_is_read_when_it_is_back(page):
    visit(page)
    go_down(page)
    state(page, "state/importing", r"void m.readTable(new Blob(['height,y\n1,2\n3,4']), 'mine.csv')")
    expect(page.locator(".notice")).to_contain_text("as soon as the server answers")
    page.unroute("**/*")
    expect(page.locator(".column-name").first).to_have_text("height", timeout=PATIENT)


def test_the_worksheet_takes_answers_while_the_server_is_down(page):
    visit(page, "mazur", tab="check")
    go_down(page)
    fill(page, ":loss:", "0.298")
    expect(page.locator(".tally")).to_contain_text("Waiting for the server")
    fill(page, "0:a:0,0", "0.593")
    page.unroute("**/*")
    for key in (":loss:", "0:a:0,0"):
        expect(box(page, key)).to_have_attribute("data-verdict", "right", timeout=PATIENT)


def test_the_error_of_a_command_goes_when_the_server_is_back(page):
    visit(page, "learn_circles", tab="train")
    go_down(page)
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator(".notice.error")).to_contain_text("cannot be reached")
    page.unroute("**/*")
    expect(page.locator(".banner, .notice, .train-alert")).to_have_count(0, timeout=PATIENT)


def test_the_pictures_of_a_run_stay_when_the_server_goes_down_in_it(page):
    visit(page, "learn_circles", tab="train")
    state(page, "state/training", "void m.train()")
    expect(page.locator(".training.going")).to_be_visible()
    go_down(page)
    expect(page.locator(".train-alert")).to_be_visible()
    expect(page.locator(".picture-card.surface .plot > *").first).to_be_visible()
