import re
from pathlib import Path

import pytest
from builders import START_NS, Script
from stores import opened

from agentsight_tui.loaders.problems import InputError
from agentsight_tui.store.query.filter import parse_filter, term
from agentsight_tui.store.query.terms import TERMS

HOUR_NS = 3600 * 10**9
ODD_TOOL = 'say "hi", to *all* \\ ”'


def scripts():
    order = Script(
        agent="order",
        trace_id="ab12" * 8,
        attributes={"user.id": "u-1", "gen_ai.conversation.id": "c-1", "metadata": '{"tenant": "Acme Ltd"}'},
        resource={"service.version": "2.4.1", "host.name": "prod-1"},
    )
    order.user('She said "no" twice at 12:30').call("get_order", {}, {"url": "https://shop.example/o/88213"})
    loop = Script(agent="loop", model="gpt-4o", start_ns=START_NS + HOUR_NS, attributes={"user.id": "u-10"})
    loop.user("Find it").call("get_orders", {}, {"open": "none"})
    for _ in range(4):
        loop.call("search", {"q": "bolt"}, {"hits": ["none of use"]})
    slow = Script(agent="slow", model="home-made", start_ns=START_NS + 2 * HOUR_NS, resource={"service.name": "bank"})
    slow.user("Error: she said no").call(ODD_TOOL, {}, "done").span("note", {"tags": ["vip", "eu"], "retries": 3})
    usage = {"gen_ai.usage.input_tokens": 60_000}
    return order.reply("Sent."), loop.reply("I could not find it."), slow.reply("Sorry.", seconds=40, attributes=usage)


@pytest.fixture(scope="module")
def matching(tmp_path_factory):
    path = tmp_path_factory.mktemp("traces") / "shop.jsonl"
    for script in scripts():
        script.write(path)

    def names(text):
        store.narrow(parse_filter(text, now_ns=START_NS + 2 * HOUR_NS + 60 * 10**9))
        return " ".join(run.name for run in reversed(store.wait().runs))

    with opened(path) as store:
        yield names


CASES = {
    "": "order loop slow",
    "88213": "order",
    "SHE said": "order slow",
    "twice said": "order",
    '"twice said"': "",
    '"she said no"': "slow",
    "“she said no”": "slow",
    '"she said n': "slow",
    "'said \"no\" twice'": "order",
    '"said \\"no\\" twice"': "order",
    "-said": "loop",
    'said -"said no"': "order",
    "12:30": "order",
    "https://shop.example/o/88213": "order",
    "Error:": "slow",
    "localhost:8080": "",
    '"is:flagged"': "",
    "stringValue": "",
    "traceId": "",
    "gen_ai.tool.name": "",
    "ab12ab12": "order",
    "ab12": "",
    "ab12ab1200000002": "order",
    "is:flagged": "loop",
    "-is:flagged": "order slow",
    "IS:Quiet is:complete": "order slow",
    "kind:loop": "loop",
    "kind:stall,loop": "loop",
    "kind:loop@search": "loop",
    "kind:loop@get_orders": "",
    "kind:loop tool:get_orders bolt": "loop",
    "cause:model": "loop",
    "tool:get_order": "order",
    "tool:GET_*": "order loop",
    term("tool", ODD_TOOL): "slow",
    "model:gpt-4o": "order loop",
    'model:"gpt-4o"': "loop",
    "user:u-1": "order",
    "-user:u-1": "loop slow",
    "session:c-1": "order",
    "service:bank": "slow",
    "version:2.4.*": "order",
    "agent:loop,slow": "loop slow",
    "run:ab1": "order",
    "source:shop.json": "order loop slow",
    "attr.user.id=u-1": "order",
    "attr.user.id=u-1,u-10": "order loop",
    "attr.user.id": "order loop",
    "-attr.user.id": "slow",
    "attr.host.name=PROD-*": "order",
    'attr.metadata.tenant="Acme Ltd"': "order",
    "attr.tags=eu attr.retries=3": "slow",
    "attr.retries=eu": "",
    "since:90m": "loop slow",
    "until:13:30": "order loop",
    "since:2027-01-02T12:30Z until:1h": "loop",
    "started:12:00..13:00": "order",
    "tokens:>50000": "slow",
    "tokens:>50,000": "slow",
    "tokens:<=50k": "order loop",
    "cost:>0": "order loop",
    "cost:<$1": "order loop",
    "duration:>30s": "slow",
    "duration:<1500ms": "order",
    "calls:5": "loop",
}


@pytest.mark.parametrize("text", CASES)
def test_a_filter_lists_the_runs_that_match_all_of_it(matching, text):
    assert matching(text) == CASES[text]


@pytest.mark.parametrize(
    ("bad", "advice"),
    [
        ("is:broken", "flagged"),
        ("kind:lop", "loop"),
        ("knid:loop", "kind:"),
        ("tools:search", "tool:"),
        ("tool:", "needs a value"),
        ("attr.tenant=", "needs a value"),
        ("tokens:>many", "tokens:>50k"),
        ("tokens>5000", "tokens:>50k"),
        ("attr.retries>2", "attr.KEY=VALUE"),
        ("-duration:>3y", "duration:>30s"),
        ("since:yesterday", "14:30"),
        ("started:1h", "two times"),
    ],
)
def test_a_bad_term_is_named_with_what_to_write(bad, advice):
    with pytest.raises(InputError) as refusal:
        parse_filter(f"order {bad} is:flagged")

    named, _, cause = str(refusal.value).partition(": ")
    assert named == bad
    assert advice in cause


def test_the_manual_has_a_working_example_of_every_term():
    manual = (Path(__file__).parents[3] / "docs/search.md").read_text(encoding="utf-8")
    examples = dict(re.findall(r"^\| `(\w+):(\S+)` \|", manual, re.MULTILINE))

    assert examples.keys() == TERMS.keys()
    assert all(parse_filter(f"{key}:{value}").accepts for key, value in examples.items())
