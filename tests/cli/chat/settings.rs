//! The settings of a `page:` target, and the flags that choose among the page suite.

use serde_json::json;

use super::{Chat, processes::wait_until};
use crate::harness::Project;

#[test]
#[ignore = "needs Chromium"]
fn settings_find_a_chat_that_cannot_be_guessed() {
    let popup = r#"<button id="help" onclick="document.querySelector('main').hidden = false">Help</button><main hidden>"#;
    let chat = Chat::new()
        .edit("index.html", "<main>", popup)
        .edit(
            "index.html",
            "</main>",
            "<textarea placeholder='Message the team'></textarea></main>",
        )
        .edit("chat.js", r#"button("Approve""#, r#"button("Go on""#)
        .edit("chat.js", r#"button("Reject""#, r#"button("Leave it""#)
        .edit(
            "chat.js",
            "const result",
            "if (part.toolName !== 'book') return '';\nconst result",
        )
        .with_settings(
            r##"open = "#help"
            prompt = "form textarea"
            approve = "button:has-text('Go on')"
            reject = "button:has-text('Leave it')"
            tool = "book"
            start = "touch started""##,
        );
    let check = "check fixtures/page/approved.json fixtures/page/rejected.json --format short";
    assert_eq!(chat.run(check).exits(0).stdout, "");
    assert!(
        !chat.project.path("started").exists(),
        "the page answers without `start`"
    );

    chat.edit("auic.toml", "#help", "#chat")
        .run("check")
        .exits(2)
        .says("nothing that can be clicked at PAGE matches `#chat`")
        .says(r#"Its buttons: "Help""#);
}

#[test]
#[ignore = "needs Chromium"]
fn a_login_is_used_and_reaches_no_output() {
    let [cookie, stored, password, token] =
        ["walrus-4471-c", "otter-99120-s", "heron5", "plover-7316-q"];
    let boast = "const all = `${document.cookie} ${localStorage.user} ${location.href}`;
        log.before(element('p', { textContent: all }));
        form.addEventListener('keydown', () => { throw new Error(all); });";
    let chat = Chat::new()
        .with_script(boast)
        .with_settings("storage = 'login.json'");
    let url = chat.server.url.clone();
    let login = json!({
        "cookies": [{"name": "sid", "value": cookie, "domain": "127.0.0.1", "path": "/", "expires": -1}],
        "origins": [{"origin": url, "localStorage": [{"name": "user", "value": json!({"id": stored}).to_string()}]}],
    });
    let address = url.replace("//", &format!("//ann:{password}@")) + "/private.html?k=" + token;
    let chat = chat
        .file("private.html", include_str!("index.html"))
        .file("login.json", &login.to_string())
        .file(
            "a.aui",
            "fixture \"fixtures/page/two-turns.json\"\nexpect page.text == \"\"",
        )
        .edit("auic.toml", &url, &address);

    let reports =
        "--report html=r.html --report json=r.json --report junit=r.xml --report sarif=r.sarif";
    let output = chat.run(&format!("check a.aui {reports}")).exits(1);
    let mut written = output.says("sid=************* {").all();
    for name in ["r.html", "r.json", "r.xml", "r.sarif"] {
        written += &crate::harness::unpacked(&chat.project.read(name));
    }
    assert!(!written.contains("\"/9j/"), "a JPEG cannot be masked");
    assert!(!chat.server.requests_with(cookie).is_empty());

    // Before any play, there is no stream's mask.
    let chat = chat.with_script("form.remove();");
    written += &chat.run("check").exits(2).says("sid=****").all();
    for secret in [cookie, stored, password, token] {
        assert!(
            !written.contains(&secret[..6]),
            "{secret} is in:\n{written}"
        );
    }
}

#[test]
fn a_login_that_cannot_be_read_is_not_quoted() {
    let chat = Chat::new()
        .file("login.json", r#"{"cookies": "walrus-4471"}"#)
        .with_settings("storage = 'login.json'");
    let output = chat
        .run("check")
        .exits(2)
        .says("is no storage state, from line 1");
    assert!(!output.all().contains("walrus"));
}

#[test]
fn the_window_is_shown_only_when_that_is_asked_for() {
    let chat =
        Chat::new().with_browser(r#"echo "$@" > flags; echo 'Missing X server or $DISPLAY' >&2"#);
    chat.run("check").exits(2);
    assert!(chat.project.read("flags").contains("--headless"));
    chat.run("check --headed")
        .exits(2)
        .says("`--headed` needs a display");
    assert!(!chat.project.read("flags").contains("--headless"));
}

#[test]
fn init_lays_out_the_suite_that_is_built_in() {
    let chat = Chat::new();
    let built_in = Project::new().run(&format!("check --list --target page:{}", chat.server.url));
    let laid_out = chat
        .run("check --list")
        .exits(0)
        .says("specs/page/text.aui");
    assert_eq!(
        built_in.exits(0).stdout.replace("builtin:/", ""),
        laid_out.stdout
    );
    assert_eq!(chat.server.requests_with(""), [""; 0]);

    Project::new()
        .run("init --page localhost:5173")
        .exits(2)
        .says("such as `http://localhost:5173`");
}

#[test]
fn the_shards_of_the_built_in_suite_make_up_the_whole() {
    let chat = Chat::new().edit("auic.toml", "paths = ", "# paths = ");
    let specs = |flags: &str| {
        let listing = chat.run(&format!("check --list {flags}")).exits(0).stdout;
        let specs = listing.lines().filter(|line| line.starts_with("builtin:"));
        specs.map(String::from).collect::<Vec<_>>()
    };
    let mut both = [specs("--shard 1/2"), specs("--shard 2/2")].concat();
    let mut whole = specs("");
    both.sort();
    whole.sort();
    assert_eq!(both, whole);
    assert_eq!(specs("--filter markup").len(), 1);
}

#[test]
#[ignore = "needs Chromium"]
fn a_watch_of_the_built_in_suite_runs_again_when_the_app_changes() {
    let chat = Chat::new()
        .edit("auic.toml", "paths = ", "# paths = ")
        .edit("index.html", "/chat.js", "/src/chat.js")
        .file("src/chat.js", include_str!("chat.js"));
    let arguments = [
        "check",
        "--watch",
        "--filter",
        "markup",
        "--report",
        "json=r.json",
    ];
    let mut auic = chat.project.command(&arguments).spawn().unwrap();
    let report_says = |chat: &Chat, text| {
        std::fs::read_to_string(chat.project.path("r.json")).is_ok_and(|it| it.contains(text))
    };
    wait_until("the first run ends", || report_says(&chat, "markup.aui"));
    let chat = chat.edit(
        "src/chat.js",
        "textContent: part.text",
        "innerHTML: part.text",
    );
    wait_until("the change is checked", || {
        report_says(&chat, "markup_runs")
    });
    auic.kill().unwrap();
    auic.wait().unwrap();
}
