"""The page, and the snapshot in DevTools' own loader, in Chromium. Screenshots go to the build."""

import atexit
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from support import AWKWARD, BUILD, SAMPLES, SCRATCH, by_name, converted, expect, page_data, scene

OFFLINE = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
           "--disable-background-networking", "--disable-component-update"]

# Runs in the DevTools front end, and feeds its worker as the Memory panel does.
LOAD_SNAPSHOT = """
const [text, after, done] = arguments;
(async () => {
  const url = (path) => `devtools://devtools/bundled/entrypoints/heap_snapshot_worker/${path}`;
  const {HeapSnapshotLoader} = await import(url("heap_snapshot_worker.js"));
  const problems = [];
  const loader = new HeapSnapshotLoader.HeapSnapshotLoader({
    sendEvent: (name, data) => name === "BrokenSnapshot" && problems.push(data)});
  loader.write(text);
  loader.close();
  await loader.parsingComplete;
  const second = new Worker(url("heap_snapshot_worker-entrypoint.js"), {type: "module"});
  await new Promise((ready) => second.onmessage = ready);
  const {port1, port2} = new MessageChannel();
  second.postMessage({disposition: "setupForSecondaryInit", objectId: 0, callId: 1}, [port2]);
  const snapshot = await loader.buildSnapshot(port1);
  const {maxJSObjectId} = snapshot.updateStaticData();
  const filter = after === null ? {} : {minNodeId: after, maxNodeId: maxJSObjectId};
  const classes = Object.values(snapshot.aggregatesWithFilter(filter));
  done({problems, maxJSObjectId, classes: classes.map(({name, count, self, maxRet, distance}) =>
    ({name, count, self, maxRet, distance}))});
})().catch((error) => done({problems: [error.stack]}));
"""


def start():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in [*OFFLINE, f"--user-data-dir={SCRATCH / 'profile'}", "--window-size=1200,760"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    driver.set_script_timeout(120)
    atexit.register(driver.quit)
    return driver


BROWSER = start()


def every(selector):
    return BROWSER.find_elements(By.CSS_SELECTOR, selector)


def click(selector, text):
    next(element for element in every(selector) if element.text.startswith(text)).click()


def type_names():
    return [name.get_property("textContent") for name in every("#types button")]


def test_the_page_leads_to_the_leak():
    BROWSER.get(converted("page", SAMPLES / "v1-64-bit.log").as_uri())
    assert type_names()[0] == "struct server"
    click("th button", "Growth")
    assert type_names()[0] == "struct session"
    assert not every(".holding")
    click("#types button", "struct session")
    expect(r"-> struct server \w+ \.closed\n-> struct session", every("#details")[0].text)
    assert 0 < len(every(".holding")) < len(every(".cells button"))
    every(".holding")[1].click()
    expect(r"\d  struct session", every("#cell")[0].text)
    BROWSER.save_screenshot(str(BUILD / "heap-page.png"))
    every("#filter")[0].send_keys("TIM")
    assert type_names() == ["struct timer"]
    assert not BROWSER.get_log("browser")


def test_the_page_shows_markup_in_a_name_as_text():
    BROWSER.get(converted("page", scene("links")).as_uri())
    click("#types button", "</script>")
    assert AWKWARD in type_names() and AWKWARD in every("#details")[0].get_property("textContent")
    assert BROWSER.title == "Lull heap" and not every("img") and not BROWSER.get_log("browser")


def in_devtools(*arguments, after=None):
    text = converted("snapshot", *arguments).read_text()
    loaded = BROWSER.execute_async_script(LOAD_SNAPSHOT, text, after)
    assert not loaded["problems"], loaded["problems"]
    return loaded


def test_devtools_shows_what_was_allocated_between_two_snapshots():
    BROWSER.get("devtools://devtools/bundled/devtools_app.html")
    for log in sorted(SAMPLES.glob("*.log")):
        new = in_devtools(log, after=in_devtools("--dump", 1, log)["maxJSObjectId"])
        counts = {entry["name"]: entry["count"] for entry in new["classes"]}
        assert counts.get("struct session") == by_name(page_data(log))["struct session"][
            "moreCount"], counts


def test_devtools_loads_the_snapshot_and_finds_the_same_sizes():
    BROWSER.get("devtools://devtools/bundled/devtools_app.html")
    for log in *sorted(SAMPLES.glob("*.log")), scene("links"), scene("tables"), scene("names"):
        loaded, ours = in_devtools(log), by_name(page_data(log))
        if AWKWARD in ours:  # DevTools takes it for an element, and drops the attributes
            ours["</script><!--<img>"] = ours.pop(AWKWARD)
        assert {entry["name"] for entry in loaded["classes"]} == set(ours), loaded["classes"]
        for theirs in loaded["classes"]:
            entry = ours[theirs["name"]]
            assert theirs["self"] == entry["size"] + entry["garbage"], (theirs, entry)
            assert theirs["maxRet"] == entry["retained"] + entry["garbage"], (theirs, entry)
            assert theirs["distance"] < 1000 or not entry["count"], theirs
