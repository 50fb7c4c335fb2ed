"""The page, in a real browser and through its HTTP interface."""

import queue
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests
from playwright.sync_api import expect

from il_nlg.core import load
from il_nlg.plugins.teachers.page.server import PageTeacher
from il_nlg.plugins.teaching import teach
from il_nlg.plugins.teaching.student import Recipe
from tests.parcels import QUICK, TOWNS, rows_of, write_inputs

MARKUP = "<img/src=x/onerror=window.hacked=1>"
SENT = [{"act": "sent", "town": town} for town in 3 * TOWNS]
LATE = [{"act": "late", "town": town} for town in TOWNS]
ANSWERS = Path("answers.csv")


class Served:
    """`teach` in a thread, with the page as its teacher."""

    def __init__(self, pool, addresses, inputs, **own):
        places = {"answers": ANSWERS, "inputs": write_inputs(Path("in.jsonl"), inputs)}
        self.outcome = pool.submit(teach, out="model", settings=QUICK, jobs=1, **places, **own)
        self.outcome.add_done_callback(lambda done: addresses.put(done.exception()))
        self.address = addresses.get(timeout=120)
        assert isinstance(self.address, str), self.address
        self.http = requests.Session()
        self.http.trust_env = False

    def post(self, name, headers=None, **body):
        return self.http.post(f"{self.address}api/{name}", json=body, headers=headers, timeout=60)

    def call(self, name, **body):
        response = self.post(name, **body)
        assert response.ok, response.text
        return response.json()


@pytest.fixture
def serve(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    addresses, started = queue.Queue(), []
    monkeypatch.setattr(PageTeacher, "_announce", lambda _, address: addresses.put(address))

    def serve(inputs, **own):
        started.append(Served(pool, addresses, inputs, **own))
        return started[-1]

    with ThreadPoolExecutor() as pool:
        yield serve
        for served in (one for one in started if not one.outcome.done()):
            served.call("finish")
            served.outcome.result()


@pytest.fixture
def tab(browser):
    """Checks afterwards that no script failed, and that no user's text ran."""
    tab, errors = browser.new_page(), []
    tab.on("pageerror", lambda error: errors.append(error))
    expect.set_options(timeout=60_000)
    yield tab
    assert (tab.evaluate("window.hacked"), errors) == (None, [])
    tab.close()


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)
        expect(tab.locator("body")).to_have_attribute("aria-busy", "false")


def retype(tab, text):
    tab.keyboard.press("ControlOrMeta+a")
    tab.keyboard.insert_text(text)


def tab_to(tab, name):
    """Presses the button that the Tab key reaches first under this name."""
    for _ in range(60):
        tab.keyboard.press("Tab")
        if tab.locator("button:focus").all_inner_texts() == [name]:
            return press(tab, "Enter")
    pytest.fail(f"the keyboard does not reach {name}")


def texts():
    return [row["text"] for row in rows_of(ANSWERS) if row.get("approved", "yes") == "yes"]


@pytest.mark.slow
def test_a_writer_works_by_keyboard_alone(serve, tab):
    served = serve([*SENT, *LATE])
    tab.goto(served.address)
    expect(tab.locator("#text")).to_be_focused()
    expect(tab.locator("#share")).to_have_text("0%")
    town = tab.locator("#facts dd").inner_text()

    retype(tab, "It is on its way.")
    expect(tab.locator("#warnings")).to_contain_text(f"lacks “{town}”")
    press(tab, "Enter")
    expect(tab.locator("#approve")).to_contain_text("Approve anyway")
    assert not ANSWERS.exists()
    retype(tab, f"It is on its way to {town}. Thanks!")
    expect(tab.locator("#sentences .new")).to_have_count(2)
    press(tab, "Enter")
    assert texts() == [f"It is on its way to {town}. Thanks!"]
    expect(tab.locator("#share")).not_to_have_text("0%")

    press(tab, "Alt+ArrowUp")
    assert texts() == []
    expect(tab.locator("#facts dd")).to_have_text(town)
    expect(tab.locator("#share")).to_have_text("0%")
    retype(tab, f"Off to {town}. Thanks!")
    press(tab, "Enter", "Alt+ArrowDown")
    expect(tab.locator("#recent .skipped")).to_have_count(1)

    tab_to(tab, f"Off to {town}. Thanks!")
    retype(tab, f"Sent to {town}. Thanks!")
    press(tab, "Enter")
    assert texts() == [f"Sent to {town}. Thanks!"]

    tab_to(tab, "Approved sentences")
    tab.keyboard.type("sent to")
    expect(tab.locator(".pattern")).to_have_text(["Sent to town."])
    tab_to(tab, "Edit")
    retype(tab, f"We sent it to {town}.")
    press(tab, "Enter")
    tab_to(tab, "Withdraw")
    expect(tab.locator(".cost")).to_contain_text("Other sentences")
    press(tab, "Enter")
    assert texts() == []
    press(tab, "Alt+ArrowUp")

    tab_to(tab, "Finish")
    served.outcome.result()
    assert load("model").generate([f"sent(town={town})"]) == [f"We sent it to {town}. Thanks!"]


def test_at_phone_width_all_fits_and_users_text_stays_text(serve, tab):
    served = serve([{"act": "<b>sent</b>", "<i>to</i>": MARKUP + "x" * 80}])
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.goto(served.address)
    expect(tab.locator("#facts")).to_contain_text(f"<b>sent</b><i>to</i>{MARKUP}")
    tab.fill("#text", text := f"</textarea>{MARKUP}{'x' * 80}")
    expect(tab.locator("#sentences")).to_contain_text(text)
    for button in ("#approve", "#to-wording", "#finish"):
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360
        assert tab.locator("main img, main b, main i").count() == 0
        tab.click(button)
        expect(tab.locator("body")).to_have_attribute("aria-busy", "false")
    served.outcome.result()
    assert texts() == [text]


def test_one_key_approves_a_models_answer(serve, tab):
    ANSWERS.write_text("mr,text,approved\nsent(town=Ely),Off to Ely.,no\n")
    tab.goto(serve(SENT[:1], budget=1).address)
    expect(tab.locator("#occasion")).to_contain_text("A model wrote this")
    press(tab, "Enter")
    assert texts() == ["Off to Ely."]
    expect(tab.locator("#done")).to_contain_text("the last question")


def test_only_its_own_page_is_served(serve):
    served = serve(SENT)
    place, mr = urlsplit(served.address), served.call("state")["question"]["mr"]
    assert place.hostname == "127.0.0.1"
    answer = {"mr": mr, "text": "No.", "anyway": True}
    for headers in (
        {"Host": f"other.example:{place.port}"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
    ):
        assert served.post("answer", headers, **answer).status_code == 403
    for path in ("/", "/wrong/", "/é/api/state"):
        refusal = served.http.get(f"http://{place.netloc}{path}")
        assert (refusal.status_code, place.path[1:-1] in refusal.text) == (403, False)
    assert served.http.post(f"{served.address}api/answer", data=answer).status_code == 415
    for bad in ({"text": 7}, {"text": "\0"}, {"text": " "}, {"mr": "other()"}, {"more": ""}):
        assert served.post("answer", **(answer | bad)).status_code == 400
    assert not ANSWERS.exists()


def test_answering_goes_on_while_the_student_trains_and_a_clash_is_held(serve, monkeypatch):
    may_go_on, train = threading.Event(), Recipe.train
    monkeypatch.setattr(Recipe, "train", lambda *given: may_go_on.wait(120) and train(*given))
    served = serve(SENT)
    state = served.call("state")
    for _ in range(3):
        town = state["question"]["facts"][0]["facts"][0][1][0]
        state = served.call("answer", mr=state["question"]["mr"], text=f"Off to {town}.")
    assert state["learning"]
    may_go_on.set()
    town = state["question"]["facts"][0]["facts"][0][1][0]
    (warning,) = served.call("answer", mr=state["question"]["mr"], text=f"To {town}.")["warnings"]
    assert f"Off to {town}." in warning


def test_a_sentence_of_another_table_is_overruled_and_that_table_is_untouched(serve):
    content = "mr,text\n" + "".join(f"sent(town={one}),Off to {one}.\n" for one in TOWNS[:3])
    Path("rows.csv").write_text(content)
    served = serve(SENT, data="rows.csv", approved=["rows.csv"])
    (sentence,) = served.call("wording", search="hull")["sentences"]
    served.call("edit", key=sentence["key"], text="Bound for Ely.")
    assert texts() == [f"Bound for {town}." for town in TOWNS[:3]]
    (sentence,) = served.call("wording")["sentences"]
    served.call("withdraw", key=sentence["key"], anyway=True)
    assert served.call("progress")["curve"] == [[0, 1], [2, 0]]
    assert Path("rows.csv").read_text() == content
