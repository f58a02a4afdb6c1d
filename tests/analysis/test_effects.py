import pytest

from agentsight_tui.analysis.effects import effect_of


@pytest.mark.parametrize(
    ("name", "arguments", "effect"),
    [
        ("refund_order", {}, "write"),
        ("refund_status", {}, "read"),
        ("updateOrderStatus", {}, "write"),
        ("mcp__github__list_issues", {}, "read"),
        ("transfer_to_savings", {}, "write"),
        ("transfer_to_agent", {}, "unknown"),
        ("deploy", {"dry_run": True}, "read"),
        ("查询订单", {}, "read"),
        ("run_query", {"sql": "DELETE FROM t"}, "write"),
        ("http_request", {"method": "post"}, "write"),
        ("bash", {"command": "cd src && grep -r 'a > b' . 2>/dev/null | head"}, "read"),
        ("bash", {"command": "cat <<EOF > x.py\nprint(1)\nEOF"}, "write"),
        ("shell", {"command": ["bash", "-lc", "pytest"]}, "unknown"),
    ],
)
def test_a_call_reads_or_writes_by_its_name_and_arguments(name, arguments, effect):
    assert effect_of(name, arguments) == effect
