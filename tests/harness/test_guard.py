import asyncio
from contextlib import suppress

import pytest

from agentsight_tui.harness import Guard, StepLimitError, agent, tool


def results_of(calls, guard, outcomes=None):
    """What the model is told for each call, and how many really ran."""
    ran = []

    @tool
    def status(job):
        ran.append(job)
        if isinstance(outcome := outcomes[len(ran) - 1] if outcomes else "queued", Exception):
            raise outcome
        return outcome

    def call(job):
        try:
            return "replan" if "new plan" in (result := status(job)) else result
        except OSError:
            return "failed"

    return agent(guard=guard)(lambda: [call(job) for job in calls])(), len(ran)


def test_nothing_is_guarded_unless_asked_for():
    assert results_of("aaaaa", None) == results_of("aaaaa", Guard()) == (["queued"] * 5, 5)


def test_a_loop_is_told_to_re_plan_and_its_call_is_not_made_again():
    assert results_of("aaaaa", Guard(break_loops=True)) == (["queued"] * 2 + ["replan"] * 3, 3)


def test_a_call_that_keeps_failing_is_a_loop_too():
    assert results_of("aaa", Guard(break_loops=True), [OSError("down")] * 3)[0] == ["failed", "failed", "replan"]


def test_paging_and_polling_whose_result_moves_are_left_alone():
    assert results_of("abcd", Guard(break_loops=True))[0] == ["queued"] * 4
    assert results_of("aaa", Guard(break_loops=True), ["10%", "60%", "done"])[0] == ["10%", "60%", "done"]


async def test_the_step_limit_ends_a_run_whose_framework_swallows_errors_and_counts_for_each_run():
    ran = []

    @tool
    async def search(page):
        ran.append(page)

    @agent(guard=Guard(max_steps=3))
    async def run():
        for page in range(100):
            with suppress(Exception):
                await asyncio.gather(search(page))

    for _ in range(2):
        with pytest.raises(StepLimitError, match="limit of 3"):
            await run()
    assert ran == [0, 1, 2] * 2
