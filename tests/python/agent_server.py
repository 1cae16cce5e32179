"""Pydantic AI's test model behind its AG-UI and Vercel adapters. Prints its port."""

import asyncio
import socket

import uvicorn
from pydantic_ai import Agent, DeferredToolRequests
from pydantic_ai.models.test import TestModel
from pydantic_ai.ui.ag_ui import AGUIAdapter
from pydantic_ai.ui.vercel_ai import VercelAIAdapter
from starlette.applications import Starlette
from starlette.routing import Route

ANSWER = "The ferry leaves pier four at nine, and the crossing takes about forty minutes in calm weather. " * 2

agent = Agent(TestModel(custom_output_text=ANSWER), output_type=[str, DeferredToolRequests])


@agent.tool_plain(requires_approval=True)
def pay_fare(euros: int) -> str:
    return f"paid {euros}"


async def paced(body):
    """The test model answers at once. A real one takes its time, which is what shows a buffer."""
    async for frame in body:
        await asyncio.sleep(0.06)
        yield frame


def route(path, adapter, **options):
    async def respond(request):
        response = await adapter.dispatch_request(request, agent=agent, **options)
        if hasattr(response, "body_iterator"):
            response.body_iterator = paced(response.body_iterator)
        return response

    return Route(path, respond, methods=["POST"])


app = Starlette(routes=[route("/ag-ui", AGUIAdapter), route("/vercel", VercelAIAdapter, sdk_version=6)])
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
