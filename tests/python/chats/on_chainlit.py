"""A chat on Chainlit that streams from OpenAI's Chat Completions."""

import chainlit as cl
from openai import AsyncOpenAI


@cl.on_message
async def answer(_: cl.Message) -> None:
    turns = cl.chat_context.to_openai()
    chunks = await AsyncOpenAI().chat.completions.create(model="gpt-5", messages=turns, stream=True)
    message = cl.Message(content="")
    async for chunk in chunks:
        for choice in chunk.choices:
            await message.stream_token(choice.delta.content or "")
    await message.send()
