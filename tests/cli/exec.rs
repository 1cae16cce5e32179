//! Faults of a target, played by shell scripts.

use std::process::Command;

use crate::harness::{Output, Project, failed_tool, root, wait_until};

/// Answers `hello`, misbehaves on the fixture `a`, and gives every other a valid state.
fn project(misbehaviour: &str) -> Project {
    let project = Project::new()
        .file("a.json", failed_tool())
        .file("b.json", failed_tool());
    let state = project.run("replay b.json").json().to_string();
    let script = format!(
        r#"echo $$ >> pids; n=0
        while read -r line; do n=$((n + 1))
          case "$line" in
            *'"op":"hello"'*) echo 'starting up'; echo '{{"reply": 1, "protocol": 1}}' ;;
            *'"id":"a"'*) {misbehaviour} ;;
            *) echo '{{"debug": true}}'; echo "{{\"reply\": $n, \"state\": $(cat state)}}" ;;
          esac
        done"#
    );
    project
        .file("state", state)
        .file("my target.sh", script)
        .file(
            "auic.toml",
            "target = 'sh'\n[targets.sh]\nexec = 'sh \"my target.sh\"'",
        )
}

/// Asserts that each process that wrote its id to the file `pids` ends.
pub(crate) fn assert_none_left(project: &Project) {
    wait_until("the processes end", || {
        !project.read("pids").lines().any(is_alive)
    });
}

/// A zombie has ended, and only waits for its parent to notice.
fn is_alive(pid: &str) -> bool {
    let ps = Command::new("ps")
        .args(["-o", "stat=", "-p", pid])
        .output()
        .unwrap();
    !ps.stdout.is_empty() && !ps.stdout.starts_with(b"Z")
}

/// Panics after ten seconds.
#[test]
fn a_fault_fails_its_fixture_and_the_suite_goes_on() {
    let faults = [
        (
            "sleep 60 & echo $! >> pids; wait",
            "did not answer within 2 s",
        ),
        ("echo 'out of memory' >&2; exit 3", "out of memory"),
        ("sleep 60 & echo $! >> pids; exit 4", "exit status: 4"),
        ("yes \"$(cat state)\"", "flooded its stdout"),
        (
            r#"echo "{\"reply\": $n, \"state\": 7}""#,
            "a reply of the wrong form",
        ),
        (
            r#"echo "{\"reply\": $n, \"state\": {""#,
            "a reply that cannot be read",
        ),
        (
            r#"printf '%s\n' '{"reply": 2, "error": "TypeError: no\n  at fold (fold.js:7)"}'"#,
            "at fold (fold.js:7)",
        ),
    ];
    for (misbehaviour, message) in faults {
        let project = project(misbehaviour);
        let timeout = if message.contains("within") { 2 } else { 30 };
        let output = project
            .run(&format!(
                "check a.json b.json --jobs 1 --timeout {timeout} --format json"
            ))
            .exits(1)
            .says(message);
        assert_eq!(
            output.found("error", "rule"),
            ["replay_failed"],
            "{misbehaviour}"
        );
        assert_eq!(output.json()[1]["passed"], true);
        assert_none_left(&project);
    }
}

#[test]
fn ctrl_c_ends_the_target() {
    let project = project("sleep 60 & echo $! >> pids; touch busy; wait");
    let mut auic = project.command(&["check", "a.json"]).spawn().unwrap();
    wait_until("the adapter is busy", || project.path("busy").exists());
    Command::new("kill")
        .args(["-INT", &auic.id().to_string()])
        .status()
        .unwrap();
    assert_eq!(auic.wait().unwrap().code(), Some(130));
    assert_none_left(&project);
}

#[test]
fn a_hung_target_does_not_outlive_a_killed_auic() {
    for signal in ["-QUIT", "-KILL"] {
        let project = project("trap '' TERM HUP; sleep 60 & echo $! >> pids; touch busy; wait");
        let mut auic = project.command(&["check", "a.json"]).spawn().unwrap();
        wait_until("the adapter is busy", || project.path("busy").exists());
        // A shell starts a job in the background with `SIGQUIT` ignored, so that may not be enough.
        for signal in [signal, "-KILL"] {
            let pid = auic.id().to_string();
            Command::new("kill").args([signal, &pid]).status().unwrap();
        }
        auic.wait().unwrap();
        assert_none_left(&project);
    }
}

#[test]
fn ctrl_c_during_a_write_leaves_no_file_behind() {
    let mut project = Project::new();
    for number in 0..400 {
        project = project.file(format!("specs/{number:03}.aui"), "expect   true");
    }
    for round in 0..8 {
        let mut auic = project.command(&["fmt"]).spawn().unwrap();
        let mut killer = Command::new("sh");
        killer.args(["-c", &format!("read -r go; kill -INT {}", auic.id())]);
        let mut killer = killer.stdin(std::process::Stdio::piped()).spawn().unwrap();
        let awaited = format!("specs/{:03}.aui", round * 20);
        while project.read(&awaited).contains("  ") && auic.try_wait().unwrap().is_none() {}
        killer.wait().unwrap();
        auic.wait().unwrap();
        assert_eq!(project.path("specs").read_dir().unwrap().count(), 400);
    }
}

#[test]
fn a_state_of_the_wrong_shape_is_found() {
    let output = project(":")
        .edit("state", r#""timeline":["#, r#""timeline":[7,"#)
        .run("check b.json --format json");
    assert_eq!(
        output
            .exits(1)
            .says("`timeline[0]` must be an object")
            .found("error", "rule"),
        ["invalid_state"]
    );
}

#[test]
fn a_target_without_a_view_fails_dom_assertions() {
    project(":")
        .file("b.aui", "dom 'p' absent")
        .run("check b.aui")
        .exits(1)
        .says("render_failed");
}

#[test]
fn a_target_that_cannot_start_is_no_pass() {
    let project = Project::new().file("a.json", failed_tool());
    project
        .run("check a.json --target exec:no-such-program")
        .exits(2)
        .says("target_unavailable");
    project
        .run("check a.json --target exec:true")
        .exits(2)
        .says("ended without an answer");
    project
        .run("check a.json --target node:elsewhere")
        .exits(2)
        .says("`elsewhere` does not exist");
    let mut without_node = project.command(&["check", "a.json", "--target", "node:."]);
    without_node.env("PATH", "");
    Output::of(without_node, "")
        .exits(2)
        .says("Install Node.js");
}

#[test]
#[ignore = "needs Python"]
fn the_example_adapter_works() {
    let examples = root().join("docs/examples");
    let spec = examples.join("adapter.aui");
    let target = format!("exec:python3 '{}'", examples.join("adapter.py").display());
    Project::new()
        .run_with(&["check", spec.to_str().unwrap(), "--target", &target], "")
        .exits(0)
        .says("2 assertions");
}
