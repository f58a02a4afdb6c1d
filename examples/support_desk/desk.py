"""A support agent on Pydantic AI. Its harness keeps tool results short, and that is its fault."""

import os
from dataclasses import replace

from pydantic_ai import Agent
from pydantic_ai.capabilities import ProcessHistory
from pydantic_ai.messages import ModelMessage, ToolReturnPart

from agentsight_tui import harness

# Or Pydantic AI asks its maker's server for news of releases.
os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")

RESULT_LIMIT = int(os.environ.get("RESULT_LIMIT", "160"))  # characters; 4000 is the fix


@harness.tool
def get_order(order_id: str) -> dict:
    """Look up an order."""
    return {
        "order_id": order_id,
        "customer": {"name": "Marta Okafor", "email": "marta.okafor@post.example", "phone": "+44 20 7946 0958"},
        "item": "Standing desk",
        "status": "held at customs",
        "new_delivery_date": "2027-03-19",
    }


def shorten_results(messages: list[ModelMessage]) -> list[ModelMessage]:
    def shortened(part):
        if isinstance(part, ToolReturnPart):
            return replace(part, content=part.model_response_str()[:RESULT_LIMIT])
        return part

    return [replace(message, parts=[shortened(part) for part in message.parts]) for message in messages]


@harness.agent(name="support-desk", config={"result_limit": RESULT_LIMIT})
def answer(question: str) -> str:
    agent = Agent(
        "openai-chat:gpt-4o-mini",  # its client is made here, and finds its endpoint in OPENAI_BASE_URL
        name="support-desk",
        instructions="You answer questions about orders. Be brief.",
        tools=[get_order],
        capabilities=[ProcessHistory(shorten_results)],
    )
    return agent.run_sync(question).output
