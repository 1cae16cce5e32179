"""A chat on Gradio that streams from OpenAI's Chat Completions."""

from collections.abc import Iterator
from typing import Any

import gradio as gr
from openai import OpenAI


def answer(prompt: str, history: list[dict[str, Any]]) -> Iterator[str]:
    turns = [*history, {"role": "user", "content": prompt}]
    text = ""
    for chunk in OpenAI().chat.completions.create(model="gpt-5", messages=turns, stream=True):
        text += "".join(choice.delta.content or "" for choice in chunk.choices)
        yield text


gr.ChatInterface(answer).launch()
