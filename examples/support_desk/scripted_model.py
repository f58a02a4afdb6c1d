"""A stand-in for a model, on loopback. Like a real one, it makes a date up when it was given none."""

import re
import threading

from agentsight_tui.harness.endpoint import Endpoint
from agentsight_tui.harness.wire import Request
from agentsight_tui.loaders.playbooks import Call, Reply


def reply(request: Request) -> Reply:
    last = request.messages[-1]
    if last["role"] == "user":
        order_id = re.search(r"[A-Z]-\d+", last["content"])[0]
        return Reply(calls=(Call(id="call_1", name="get_order", arguments={"order_id": order_id}),))
    date = re.search(r"\d{4}-\d\d-\d\d", last["content"])
    return Reply(text=f"Your order arrives on {date[0] if date else '2027-03-05'}.")


if __name__ == "__main__":
    with Endpoint(reply) as model:
        print(model.base_url, flush=True)
        threading.Event().wait()
