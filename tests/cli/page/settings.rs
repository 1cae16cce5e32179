//! The settings of a `page:` target, and the flags that choose among the page suite.

use serde_json::json;

use super::Chat;
use crate::harness::{Project, wait_until};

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
        .run("check --timeout 2")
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
    written += &chat
        .run("check --timeout 2")
        .exits(2)
        .says("sid=****")
        .all();
    for secret in [cookie, stored, password, token] {
        assert!(
            !written.contains(&secret[..6]),
            "{secret} is in:\n{written}"
        );
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_login_in_indexed_db_is_restored() {
    let needs_it = r#"form.hidden = true;
        indexedDB.open("auth").onsuccess = ({ target }) => {
            const found = target.result.transaction("users").objectStore("users").get("me");
            found.onsuccess = () => (form.hidden = found.result.since.getFullYear() !== 2020);
        };"#;
    let chat = Chat::new()
        .with_script(needs_it)
        .with_settings("storage = 'login.json'");
    let user =
        json!({"o": [{"k": "id", "v": "me"}, {"k": "since", "v": {"d": "2020-06-01T00:00:00Z"}}]});
    let store = json!({"name": "users", "keyPath": "id", "indexes": [], "records": [{"valueEncoded": user}]});
    let database = json!({"name": "auth", "version": 1, "stores": [store]});
    let login =
        json!({"cookies": [], "origins": [{"origin": chat.server.url, "indexedDB": [database]}]});
    chat.file("login.json", &login.to_string())
        .run(super::CHECK_TEXT)
        .exits(0);
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_that_does_not_start_is_passed_over_and_a_long_tmpdir_does_no_harm() {
    let chat = Chat::new().with_browser("touch tried; echo 'No usable sandbox!' >&2; exit 1");
    let chat = chat
        .edit("auic.toml", "browser = 'bin/browser'", "")
        .file(&format!("{}/a", "long".repeat(15)), "");
    let mut command = chat.project.command(&["check", "specs/page/text.aui"]);
    command.env("CHROME_BIN", chat.project.path("bin/browser"));
    command.env("TMPDIR", chat.project.path("long".repeat(15)));
    crate::harness::Output::of(command, "").exits(0);
    assert!(chat.project.path("tried").exists());
}

#[test]
#[ignore = "needs Chromium, Node and OpenSSL"]
fn an_untrusted_certificate_is_named_and_can_be_accepted() {
    let chat = Chat::new();
    let port = crate::harness::free_address().port();
    let server = format!(
        "const read = require('fs').readFileSync;
        require('https').createServer({{ key: read('key.pem'), cert: read('cert.pem') }}, ({{ url }}, response) => {{
            response.setHeader('content-type', url === '/chat.js' ? 'text/javascript' : 'text/html');
            response.end(read(url === '/chat.js' ? 'chat.js' : 'index.html'));
        }}).listen({port}, '127.0.0.1');"
    );
    let start = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test && node serve.cjs";
    let url = chat.server.url.clone();
    let chat = chat
        .file("serve.cjs", &server)
        .edit("auic.toml", &url, &format!("https://127.0.0.1:{port}"))
        .with_settings(&format!("start = '{start}'"));
    chat.run("check").exits(2).says("`insecure = true`");
    chat.with_settings("insecure = true")
        .run(super::CHECK_TEXT)
        .exits(0);
}

#[test]
fn init_writes_no_password_or_token() {
    let project = Project::new();
    project
        .run("init --page http://ann:heron5@localhost:81/?role=assistant&token=plover")
        .exits(0)
        .says("left the address's password");
    assert!(
        project
            .read("auic.toml")
            .contains(r#"page = "http://localhost:81/?role=assistant""#)
    );
}

#[test]
fn after_a_plain_init_a_page_gets_the_page_suite() {
    let list = "check --list --target page:http://localhost:81";
    let project = Project::new();
    let built_in = project.run(list).exits(0).stdout;
    project.run("init").exits(0);
    assert_eq!(project.run(list).exits(0).stdout, built_in);
    project
        .run(&format!("{list} specs"))
        .exits(0)
        .says("specs/text-basic.aui");
}

#[test]
fn a_wrong_entry_of_allow_is_explained() {
    let chat = Chat::new().with_settings("allow = ['/api/chats']");
    chat.run("check")
        .exits(2)
        .says("`/api/chats` in `allow` needs a method and a path");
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
