//! A page that asks a model itself.

use super::assert_sound;
use crate::page::Chat;

/// Turns the page's requests into those of Chat Completions, and the answers back. It asks for a title too.
const TO_A_MODEL: &str = r#"
post = async (body) => {
  const messages = JSON.parse(body).messages.map(({ role, parts }) => ({ role, content: parts.map((it) => it.text).join("") }));
  const ask = (request) => fetch("https://models.invalid/v1/chat/completions", { method: "POST", body: JSON.stringify(request) });
  await ask({ messages: [{ role: "user", content: `Name this chat: ${messages[0].content}` }] });
  return ask({ messages, stream: true });
};
const plainChunks = chunksOf;
chunksOf = async function* (response) {
  yield { type: "text-start" };
  for await (const { error, choices: [choice] = [] } of plainChunks(response)) {
    if (error) yield { type: "error", errorText: error.message };
    else yield choice.finish_reason === "stop" ? { type: "finish" } : { type: "text-delta", delta: choice.delta.content ?? "" };
  }
};"#;

#[test]
#[ignore = "needs Chromium"]
fn it_is_played_in_the_page_with_no_back_end() {
    let chat = Chat::new().with_script(TO_A_MODEL);
    let specs =
        ["text", "bytes", "error", "status", "cut-short"].map(|it| format!("specs/page/{it}.aui"));
    let check = format!("check {} --format short", specs.join(" "));
    assert_sound(&chat.run(&check));
    chat.run("check specs/page/text.aui")
        .exits(0)
        .says("asks its model by OpenAI's Chat Completions");
    chat.edit(
        "chat.js",
        "ask({ messages, stream",
        "ask({ messages: messages.filter((it) => it.role === 'user'), stream",
    )
    .run(&check)
    .exits(1)
    .says("leaves out the agent's last answer");
}
