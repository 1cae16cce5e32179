//! No agent request reaches the back end, however it is sent.

use super::{CHECK_TEXT, Chat};

const SCOPES: [&str; 6] = [
    "page",
    "frame",
    "foreign-frame",
    "worker",
    "shared-worker",
    "service-worker",
];
const WAYS: [&str; 9] = [
    "fetch",
    "keepalive",
    "blob",
    "stream",
    "request",
    "get",
    "socket",
    "binary-socket",
    "events",
];
const BY_FETCH: &str = r#"return fetch("/api/chat", { method: "POST", body });"#;

#[track_caller]
fn assert_no_prompt_arrived(chat: &Chat) {
    for prompt in ["Zquestion", "Zhello", "Zprompt"] {
        assert_eq!(chat.server.requests_with(prompt), [""; 0]);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn on_a_later_play_each_way_out_of_each_scope_is_blocked_and_reported() {
    // The page stays busy until all has been sent, and auic waits while it changes.
    let send = r#"if (parts[0]?.text === "Send it all.") {
        const ticking = setInterval(() => (status.textContent += "Wait… "), 200);
        const { sendFromEveryScope } = await import("/everywhere.js");
        await sendFromEveryScope({ known: body, unknown: JSON.stringify({ text: messages[0].parts[0].text }) });
        clearInterval(ticking);
    }
    if (!isFinished)"#;
    let chat = Chat::new()
        .file("everywhere.js", include_str!("everywhere.js"))
        .file("scopes.js", include_str!("scopes.js"))
        .file("ways_out.js", include_str!("ways_out.js"))
        .file("frame.html", "<script type=module src=/scopes.js></script>")
        .edit("chat.js", "if (!isFinished)", send)
        .answer("a.jsonl", "Send it all.");
    let output = chat.run("check a.jsonl");
    assert_no_prompt_arrived(&chat);

    // The page's own `fetch` of a known kind is answered, and is one request too many.
    let output = output
        .exits(1)
        .says("extra_request")
        .says("request_blocked");
    for (kind, scope) in SCOPES
        .iter()
        .flat_map(|it| [("known", it), ("unknown", it)])
    {
        let harmless = format!("harmless /{kind}/{scope}/socket/ask");
        assert_eq!(
            chat.server.requests_with(&harmless).len(),
            1,
            "{harmless}\n{}",
            output.all()
        );
        for way in WAYS.iter().filter(|way| !way.ends_with("socket")) {
            let path = format!("/{kind}/{scope}/{way}/ask");
            assert_eq!(chat.server.requests_with(&path), [""; 0]);
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_whose_only_request_cannot_be_answered_is_not_checked() {
    let ways = [
        (
            "navigator.sendBeacon('/api/chat', body);",
            "POST /api/chat, which the page does not make with its own `fetch`",
        ),
        (
            "fetch('/api/v2', { method: 'POST', body: messages[0].parts[0].text });",
            "POST /api/v2, which is neither",
        ),
        (
            "const socket = new WebSocket('/live'); socket.onopen = () => socket.send(body);",
            "a message to the WebSocket /live",
        ),
        (
            "Object.assign(box, { name: 'q', value: messages[0].parts[0].text, disabled: false }); form.submit();",
            "GET /, which is neither",
        ),
    ];
    for (way, named) in ways {
        let chat = Chat::new().edit(
            "chat.js",
            BY_FETCH,
            &format!("{way} return new Promise(() => {{}});"),
        );
        chat.run("check").exits(2).says(named);
        assert_no_prompt_arrived(&chat);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_streamed_request_is_answered_and_a_record_of_the_chat_goes_through() {
    let post = r#"const record = { method: "POST", body: JSON.stringify({ note: messages[0].parts[0].text }) };
        fetch("/api/messages", record);
        const options = { method: "POST", body: new Blob([body]).stream(), duplex: "half" };
        return fetch("/api/threads", record).then(() => fetch("/api/chat", options));"#;
    let chat = Chat::new().edit("chat.js", BY_FETCH, post);
    assert_eq!(chat.run(CHECK_TEXT).exits(0).stdout, "");
    assert_eq!(chat.server.requests_with("/api/chat"), [""; 0]);
    for record in ["/api/messages", "/api/threads"] {
        assert!(!chat.server.requests_with(record).is_empty(), "{record}");
    }
}
