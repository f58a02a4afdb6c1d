"""Ask the agent one question, and capture the run: python record.py traces/"""

import os
import sys

import desk
import scripted_model
from pydantic_ai import Agent

from agentsight_tui import harness
from agentsight_tui.harness.endpoint import Endpoint

harness.capture(sys.argv[1], service="support-desk")
Agent.instrument_all()  # the framework's own instrumentation records the model calls

with Endpoint(scripted_model.reply) as model:
    os.environ.update(OPENAI_BASE_URL=model.base_url, OPENAI_API_KEY="unused")
    print(desk.answer("When does order A-1042 arrive?"))
