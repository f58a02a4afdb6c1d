from datetime import UTC, datetime

import genai_prices
import pytest
from builders import START_NS, Script

from agentsight_tui.analysis.diagnosis import Options, diagnose
from agentsight_tui.analysis.settings import AnalysisSettings, Price


def used(model, tokens=1000, cached=0, options=None):
    usage = {"input_tokens": tokens, "output_tokens": 200, "cache_read.input_tokens": cached}
    attributes = {f"gen_ai.usage.{key}": count for key, count in usage.items()}
    return diagnose(Script(model=model).user("Go.").reply("Here.", attributes=attributes).run(), options)


@pytest.mark.parametrize("model", ["gpt-4o", "claude-sonnet-4-5", "gemini-2.5-pro", "deepseek-chat"])
@pytest.mark.parametrize("tokens", [1000, 200_000, 200_001])
def test_cost_agrees_with_the_price_table_for_cached_tokens_and_tiers(model, tokens):
    usage = genai_prices.Usage(input_tokens=tokens, output_tokens=200, cache_read_tokens=600)
    when = datetime.fromtimestamp(START_NS / 1e9, UTC)
    expected = genai_prices.calc_price(usage, model, genai_request_timestamp=when).total_price
    assert used(model, tokens, cached=600).cost == pytest.approx(float(expected))


def test_a_gateways_prefix_is_understood():
    assert used("openai/gpt-4o").cost == used("gpt-4o").cost > 0


def test_an_unknown_model_has_an_unknown_cost_until_it_is_given_a_price():
    assert used("house-model").cost is None
    prices = {"house-model": Price(input=2, output=10, cache_read=1, context_window=4000)}
    diagnosis = used("house-model", cached=400, options=Options(AnalysisSettings(prices=prices)))
    assert diagnosis.cost == pytest.approx((600 * 2 + 400 * 1 + 200 * 10) / 1e6)
    assert [meter.fullness for meter in diagnosis.meters.values()] == [0.25]
