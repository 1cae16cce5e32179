"""A chat on Streamlit that streams from OpenAI's Chat Completions."""

import streamlit as st
from openai import OpenAI

turns: list[dict[str, str]] = st.session_state.setdefault("turns", [])
for turn in turns:
    st.chat_message(turn["role"]).markdown(turn["content"])

if prompt := st.chat_input("Ask the harbour desk"):
    turns.append({"role": "user", "content": prompt})
    st.chat_message("user").markdown(prompt)
    with st.chat_message("assistant"):
        chunks = OpenAI().chat.completions.create(model="gpt-5", messages=turns, stream=True)
        turns.append({"role": "assistant", "content": st.write_stream(chunks) or ""})
