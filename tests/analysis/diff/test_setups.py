from builders import Script, load, recording
from msgspec.structs import replace

from agentsight_tui.analysis.diff import diff
from agentsight_tui.analysis.envelope import envelope_of
from agentsight_tui.loaders.envelopes import Envelope, Setup
from agentsight_tui.loaders.messages import ToolDefinition


def envelope(*setups, recorder="one", **fields):
    return Envelope(run_id="r", recorders=(recorder,), setups=setups, **fields)


def changes(a, b):
    return [(change.area, change.path, change.before, change.after) for change in diff(a, b).changes]


def test_temperature_prompt_and_schema_changes_in_a_real_recording():
    result = diff(*(envelope_of(load(recording(f"pydantic_ai/{name}"))[0]) for name in ("clean", "envelope_change")))
    assert [(change.area, change.path) for change in result.changes] == [
        ("sampling", "temperature"),
        ("system_prompt", ""),
        ("tools", "get_shipping_quote.parameters.properties.express"),
    ]
    assert result.first is None


def test_a_setting_that_one_side_lacks_is_a_change_only_under_one_recorder():
    a, b = Setup(model="m", sampling={"temperature": 1}), Setup(model="m", sampling={"temperature": 1, "seed": 7})
    assert changes(envelope(a), envelope(b)) == [("sampling", "seed", None, 7)]
    for other in (envelope(b, recorder="another"), envelope(replace(b, is_whole=False))):
        assert changes(envelope(a), other) == []
        assert "sampling" in diff(envelope(a), other).unknown


def test_a_new_snapshot_of_the_same_model():
    a, b = (envelope(Setup(model="gpt", snapshot=snapshot)) for snapshot in ("gpt-0513", "gpt-0806"))
    assert changes(a, b) == [("model", "snapshot", "gpt-0513", "gpt-0806")]
    assert changes(a, replace(b, recorders=("another",))) == [("model", "model", "gpt-0513", "gpt-0806")]
    assert changes(a, envelope(Setup(model="gpt", snapshot="gpt"), recorder="another")) == []


def test_a_version_that_looks_like_a_random_id_is_still_a_change():
    a, b = (envelope(harness={"service_version": digit * 39 + "a"}) for digit in "12")
    assert [change[:2] for change in changes(a, b)] == [("harness", "service_version")]


def test_the_clock_in_a_system_prompt_is_no_change():
    a, b = (envelope(Setup(system_prompt=f"It is 2027-01-02T09:15:{second}Z. Help.")) for second in (11, 48))
    assert changes(a, b) == []


def test_agents_are_compared_each_with_its_namesake():
    planner, writer = Setup(agent="planner", sampling={"top_p": 1}), Setup(agent="writer", sampling={"top_p": 0.5})
    result = diff(envelope(planner, writer), envelope(replace(writer, sampling={"top_p": 0.9}), planner))
    assert [(change.agent, change.before, change.after) for change in result.changes] == [("writer", 0.5, 0.9)]
    assert changes(envelope(planner), envelope(planner, writer)) == [("model", "agent", None, "writer")]


def test_settings_that_change_within_a_run_are_kept_apart():
    def run(later):
        script = Script().user("Hello").reply("Hi.").user("Again")
        return envelope_of(script.reply("Hi.", attributes={"gen_ai.request.temperature": later}).run())

    assert [(setup.sampling, setup.calls) for setup in run(0.2).setups] == [({"temperature": 0.2}, 2)]
    assert [setup.sampling for setup in run(0.9).setups] == [{"temperature": 0.2}, {"temperature": 0.9}]
    assert changes(run(0.2), run(0.9)) == [("sampling", "temperature", 0.2, 0.9)]


def test_frameworks_habits_in_a_schema_are_no_change_but_a_new_type_is():
    def offering(recorder, field, **schema):
        tool = ToolDefinition("find", "Finds.", {"type": "object", "properties": {"n": field}} | schema)
        return envelope(Setup(tools=(tool,)), recorder=recorder)

    plain = offering("one", {"type": "integer"})
    strict = {"anyOf": [{"type": "integer", "maximum": 2**53}, {"type": "null"}], "title": "N"}
    assert changes(plain, offering("another", strict, required=["n"], additionalProperties=False)) == []
    assert changes(plain, offering("another", {"type": "string"})) == [
        ("tools", "find.parameters.properties.n.type", "integer", "string")
    ]
