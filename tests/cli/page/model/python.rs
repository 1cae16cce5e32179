//! The apps of `tests/python/chats`, each where there is only loopback.

use std::process::Command;

use super::{arguments, assert_sound, output_of};
use crate::harness::{Output, Project, root};

/// `start` has `BIN` for the folder of the frameworks' programs, and `APPS` for that of the apps.
fn check(port: u16, start: &str, specs: &str) -> Output {
    let apps = root().join("tests/python/chats");
    let start = start
        .replace("BIN", "APPS/.venv/bin")
        .replace("APPS", &apps.to_string_lossy());
    let project = Project::new();
    let mut command = Command::new("unshare");
    command.args([
        "--net",
        "--map-root-user",
        "sh",
        "-c",
        r#"ip link set lo up && exec "$@""#,
        "sh",
    ]);
    command
        .arg(env!("CARGO_BIN_EXE_auic"))
        .args(arguments(specs).split(' '));
    command.args([
        "--target",
        &format!("page:http://127.0.0.1:{port}"),
        "--mock",
        "model",
        "--start",
        &start,
    ]);
    command
        .current_dir(project.path(""))
        .env("PYTHONDONTWRITEBYTECODE", "1");
    command.env("GRADIO_ANALYTICS_ENABLED", "False");
    output_of(command)
}

#[test]
#[ignore = "needs Chromium and tests/python/chats"]
fn streamlit_is_sound_but_silent_to_a_screen_reader() {
    let start = "BIN/streamlit run APPS/on_streamlit.py --server.headless true --server.address 127.0.0.1 --browser.gatherUsageStats false";
    let mut output = check(8501, start, "text status stop interject").says("[not_announced]");
    let others = output
        .stdout
        .lines()
        .filter(|it| !it.ends_with("[not_announced]"));
    output.stdout = others.collect::<Vec<_>>().join("\n");
    assert_sound(&output);
}

#[test]
#[ignore = "needs Chromium and tests/python/chats"]
fn gradio_locks_its_prompt_box_after_a_failure() {
    let output = check(7860, "BIN/python APPS/on_gradio.py", "text stop status")
        .exits(1)
        .says("the prompt box stays disabled");
    let mut errors = output.stdout.lines().filter(|it| it.contains("error["));
    assert!(errors.all(|it| it.contains("status.aui")), "{output:?}");
}

#[test]
#[ignore = "needs Chromium and tests/python/chats"]
fn chainlit_shows_no_failure() {
    let output = check(
        8000,
        "BIN/chainlit run APPS/on_chainlit.py --headless",
        "text status",
    )
    .exits(1)
    .says("nothing on the page says that anything failed");
    assert_eq!(output.stdout.matches("error[").count(), 1, "{output:?}");
}
