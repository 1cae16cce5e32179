//! Nothing that auic types or presses reaches the back end, however it is sent.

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
    for prompt in ["Zhello", "Zprompt"] {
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
        let heartbeat = format!("ping /{kind}/{scope}/socket/ask");
        assert_eq!(
            chat.server.requests_with(&heartbeat).len(),
            1,
            "{heartbeat}\n{}",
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
fn a_frame_and_a_worker_from_before_the_prompt_and_a_data_channel_cannot_pass_it_on() {
    let script = r#"const relay = "onmessage = ({ data }) => new WebSocket(`${origin}/live?q=${data}`)";
        const worker = new Worker(URL.createObjectURL(new Blob([relay], { type: "text/javascript" })));
        const frame = document.body.appendChild(element("iframe", { srcdoc: `<script>${relay}</script>` }));
        const [near, far] = [new RTCPeerConnection(), new RTCPeerConnection()];
        const channel = near.createDataChannel("events");
        near.onicecandidate = ({ candidate }) => far.addIceCandidate(candidate).catch(() => {});
        far.onicecandidate = ({ candidate }) => near.addIceCandidate(candidate).catch(() => {});
        far.ondatachannel = (event) => (event.channel.onmessage = () => alert("It came through"));
        box.disabled = true;
        channel.onopen = () => (box.disabled = false);
        await near.setLocalDescription();
        await far.setRemoteDescription(near.localDescription);
        await far.setLocalDescription();
        await near.setRemoteDescription(far.localDescription);
        box.oninput = () => [worker, frame.contentWindow].forEach((it) => it.postMessage(box.value));
        box.addEventListener("input", () => channel.send("Hi"));"#;
    let chat = Chat::new().with_script(script).with_browser_flag(
        "--allow-loopback-in-peer-connection --disable-features=WebRtcHideLocalIpsWithMdns",
    );
    chat.run(CHECK_TEXT).exits(0).says("WS /events, WS /live");
    assert_no_prompt_arrived(&chat);
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_whose_only_request_cannot_be_answered_is_not_checked() {
    let ways = [
        (
            "navigator.sendBeacon('/api/chat', body);",
            "a request that auic cannot answer: POST /api/chat",
        ),
        (
            "fetch('/api/v2', { method: 'POST', body: messages[0].parts[0].text });",
            "only POST /api/v2",
        ),
        (
            "const socket = new WebSocket('/live'); socket.onopen = () => socket.send(body);",
            "cannot answer: WS /live",
        ),
        (
            "Object.assign(box, { name: 'q', value: messages[0].parts[0].text, disabled: false }); form.submit();",
            "only GET /",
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
fn an_app_that_must_first_create_a_chat_works_with_the_line_that_auic_gives() {
    let post = r#"const record = { method: "POST", body: JSON.stringify({ note: messages[0].parts[0].text }) };
        const options = { method: "POST", body: new Blob([body]).stream(), duplex: "half" };
        const created = fetch("/chats/4711/new", record).then((response) => response.text());
        return created.then((id) => (id === "Not found" ? fetch("/api/chat", options) : new Promise(() => {})));"#;
    let line = r#"allow = ["POST /chats/*/new"]"#;
    let chat = Chat::new().edit("chat.js", BY_FETCH, post);
    chat.run(CHECK_TEXT.trim_end_matches(" --format short"))
        .exits(2)
        .says(line);
    assert_no_prompt_arrived(&chat);

    let chat = chat.with_settings(line);
    assert_eq!(chat.run(CHECK_TEXT).exits(0).stdout, "");
    assert_eq!(chat.server.requests_with("/api/chat"), [""; 0]);
    assert!(!chat.server.requests_with("Zhello").is_empty());
}

#[test]
#[ignore = "needs Chromium"]
fn writes_are_blocked_and_reported_once_and_the_page_is_not_blamed() {
    let writes = r#"const fail = () => (failure.textContent = "Could not save");
        log.addEventListener("click", () => fetch("/api/pay", { method: "POST" }).catch(fail));
        box.addEventListener("keydown", () => {
            const request = Object.assign(new XMLHttpRequest(), { onerror: fail });
            request.open("PUT", "/api/draft");
            request.send();
            Object.assign(document.createElement("a"), { href: "/chat.js", download: "saved.js" }).click();
        });
        onpagehide = () => navigator.sendBeacon("/api/bye", JSON.stringify(messages));"#;
    let save = r#"await fetch("/api/save", { method: "POST" }); status.textContent = "";"#;
    let chat = Chat::new()
        .with_script(writes)
        .edit("chat.js", r#"status.textContent = "";"#, save);
    let mut command =
        chat.project
            .command(&["check", "specs/page/approve.aui", "specs/page/text.aui"]);
    command.env("HOME", chat.project.path("home"));
    crate::harness::Output::of(command, "")
        .exits(0)
        .says(r#"allow = ["POST /api/pay", "POST /api/save", "PUT /api/draft"]"#)
        .says("3 passed, 0 failed, 1 warning");
    assert_eq!(chat.server.requests_with(" /api/"), [""; 0]);
    for folder in ["home/Downloads", "home/.config"] {
        assert!(!chat.project.path(folder).exists(), "{folder}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_login_form_is_not_submitted() {
    let form = "<form method=post action=/session><input name=user><input type=password><button>Sign in</button></form>";
    let chat = Chat::new().file("index.html", form);
    chat.run("check --timeout 2")
        .exits(2)
        .says("`storage` to a login");
    assert_eq!(chat.server.requests_with("/session"), [""; 0]);
}
