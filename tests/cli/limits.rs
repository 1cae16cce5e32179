//! Each limit, under a cap on memory and processor time that a runaway would hit.
#![cfg(target_os = "linux")]

use std::process::{Command, Stdio};

use crate::harness::{AUIC, Output, Project, failed_tool, stream};

/// Runs auic under the caps.
/// Also asserts that the output is short and holds nothing that a terminal obeys.
fn capped(project: &Project, arguments: &str) -> Output {
    capped_at(1_500_000, project, arguments)
}

fn capped_at(kilobytes: usize, project: &Project, arguments: &str) -> Output {
    let mut command = Command::new("sh");
    command.args([
        "-c",
        &format!("ulimit -d {kilobytes}; ulimit -t 120; exec \"$0\" {arguments} --jobs 1"),
        AUIC,
    ]);
    command
        .current_dir(project.path(""))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .env_remove("FORCE_COLOR");
    let output = Output::of(command, "");
    let text = output.all();
    assert!(text.len() < 30_000, "{} bytes of output", text.len());
    assert_eq!(text.chars().find(|c| c.is_control() && *c != '\n'), None);
    output
}

fn check(stream: impl AsRef<[u8]>) -> Output {
    capped(&Project::new().file("a.json", stream), "check a.json")
}

#[test]
fn deep_json() {
    check("[".repeat(1_000_000)).exits(1).says("limit of 100");
}

#[test]
fn a_file_past_the_size_limit() {
    let project = Project::new();
    std::fs::File::create(project.path("a.json"))
        .unwrap()
        .set_len((1 << 30) + 1)
        .unwrap();
    capped(&project, "check a.json")
        .exits(1)
        .says("limit of 1 GiB");
}

#[test]
fn a_patch_that_doubles_the_state() {
    let patch = |operations: &str| {
        format!(
            r#"state.delta "payload": {{"target": "projection.ephemeralUi", "patch": [{operations}]}}"#
        )
    };
    let seed = format!(
        r#"{{"op": "add", "path": "/a", "value": ["{}"]}}"#,
        "x".repeat(1000)
    );
    let double = r#"{"op": "copy", "from": "/a", "path": "/a/-"}"#;
    let mut in_many_events = vec![patch(&seed)];
    in_many_events.extend(vec![patch(double); 2000]);
    let in_one_event = vec![patch(&format!("{seed}, {}", [double; 80].join(", ")))];
    for events in [in_many_events, in_one_event] {
        check(stream(&events)).exits(1).says("limit of 64 MiB");
    }
}

#[test]
fn replacing_shared_state_does_not_use_up_the_limit() {
    let snapshot = format!(
        "{{\"type\": \"STATE_SNAPSHOT\", \"snapshot\": [{}0]}}\n",
        "0,".repeat(15_000)
    );
    let run =
        |kind| format!("{{\"type\": \"RUN_{kind}\", \"threadId\": \"t\", \"runId\": \"r\"}}\n");
    check(run("STARTED") + &snapshot.repeat(150) + &run("FINISHED")).exits(0);
}

#[test]
fn a_fault_at_the_end_of_a_five_megabyte_line() {
    let line = format!(
        r#"run.status "note": "{}\u001b[2J", "detail": 7, "more": "{}""#,
        "渡".repeat(1_700_000),
        "\u{9b}"
    );
    check(stream(&[line]))
        .exits(1)
        .says("`detail` must be a string")
        .says("a.json:1:170");
}

#[test]
fn a_hundred_thousand_faulty_events() {
    let event =
        stream(&[r#"tool.started "id": "ID", "sequence": NUMBER, "title": "\u001b]0;x\u0007""#]);
    let events: String = (0..100_000)
        .map(|number| {
            event
                .replace("ID", &format!("\\u001b{number}"))
                .replace("NUMBER", &number.to_string())
        })
        .collect();
    check(events)
        .exits(1)
        .says("a.json:5:1 and 99995 more")
        .says("100000  missing_scope_id");
}

#[test]
fn a_million_empty_events_are_counted_and_not_kept() {
    let project = Project::new().file("a.json", "{}\n".repeat(1_000_000));
    for protocol in ["lime", "app-server"] {
        let arguments = format!("check a.json --from {protocol}");
        capped_at(400_000, &project, &arguments)
            .exits(1)
            .says("1000000 ");
    }
}

#[test]
fn html_that_is_too_deep_or_too_large() {
    let project = Project::new().file("a.json", failed_tool());
    let state = project.run("replay a.json").json().to_string();
    let script = r#"read -r line; echo '{"reply": 1, "protocol": 1, "can": ["render"]}'
        read -r line; echo "{\"reply\": 2, \"state\": $(cat state)}"
        read -r line; printf '{"reply": 3, "html": "'; yes "$1" | tr -d '\n' | head -c "$2"; echo '"}'; read -r line"#;
    let project = project.file("state", state).file("target.sh", script);
    capped(
        &project,
        "check a.json --target 'exec:sh target.sh <div> 5000000'",
    )
    .exits(1)
    .says("limit of 512");
    capped(
        &project,
        "check a.json --timeout 120 --target 'exec:sh target.sh xxxxxxxxxxxxxxx 270000000'",
    )
    .exits(1)
    .says("limit of 256 MiB");
}

#[test]
fn specs_that_are_too_large_too_deep_or_circular() {
    let compile =
        |project: Project| capped(&project.file("a.json", failed_tool()), "check a.aui").exits(2);
    compile(Project::new().file("a.aui", "expect true\n".repeat(100_000))).says("limit of 1 MiB");
    compile(Project::new().file("a.aui", "always {\n".repeat(50_000))).says("limit of 64");
    compile(chain(16, 1)).says("limit of 16");
    compile(chain(14, 10)).says("limit of 16 MiB");
    compile(chain(2, 1).file("_2.aui", "use '_1.aui'")).says("_1.aui → _2.aui → _1.aui");
}

/// A spec that uses `_0.aui`, which uses `_1.aui` so many `times`, and so on up to `length`.
fn chain(length: usize, times: usize) -> Project {
    let mut project = Project::new().file("a.aui", "use '_0.aui'");
    for link in 0..length {
        let uses = format!("use '_{}.aui'\n", link + 1).repeat(times);
        project = project.file(format!("_{link}.aui"), uses);
    }
    project.file(format!("_{length}.aui"), "expect true")
}

#[test]
fn a_regex_that_never_closes() {
    let project = Project::new().file("a.aui", format!("expect /{}", r"\/".repeat(100_000)));
    capped(&project, "check a.aui")
        .exits(2)
        .says("syntax_error");
}

#[test]
fn a_patch_that_is_undone_gives_its_room_back() {
    let zeros = vec!["0"; 100_000].join(",");
    let patch = |target: &str, number: usize| {
        let operation = format!(r#"{{"op": "add", "path": "/extra{number}", "value": [{zeros}]}}"#);
        [
            format!(r#"state.delta "payload": {{"target": "{target}", "patch": [{operation}]}}"#),
            "run.status".into(),
        ]
    };
    for (target, is_refused) in [("runtime", false), ("projection.ephemeralUi", true)] {
        let events: Vec<_> = (0..24).flat_map(|number| patch(target, number)).collect();
        assert_eq!(
            check(stream(&events)).all().contains("limit of 64 MiB"),
            is_refused,
            "{target}"
        );
    }
}
