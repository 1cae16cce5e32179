//! The report formats, and where `--report` writes them.

use std::{path::Path, process::Command};

use crate::harness::{Project, failed_tool, root, stream};

/// A failure with markup in it, a case that passes, cases that never ran, and a spec that does not compile.
fn mixed() -> Project {
    let text = r#"model.completed "detail": "]]></x><b>%0A::error::\n\u001b\uffff""#;
    Project::new()
        .file(
            "specs/a, b.aui",
            "case 'passes' { expect true }\ncase '<fails>' { expect messages[0].text == '' }",
        )
        .file("specs/a, b.json", stream(&[text]))
        .file("specs/closed.aui", "case 'never runs' { expect true }")
        .file(
            "specs/closed.json",
            failed_tool().replace("tool.started", "run.status"),
        )
        .file("specs/typo.aui", "expect timelin exists")
}

/// Runs a script of `tests/node` on a report.
#[track_caller]
fn assert_script_accepts(script: &str, report: &Path) {
    let output = Command::new("node")
        .arg(root().join("tests/node").join(script))
        .arg(report)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
fn junit_has_a_test_for_each_case() {
    let xml = mixed().run("check --format junit").exits(2).stdout;
    insta::assert_snapshot!(
        regex::Regex::new(r#" time="[^"]*""#)
            .unwrap()
            .replace_all(&xml, "")
    );
}

#[test]
fn github_annotations_stay_one_command_each() {
    let output = mixed().run("check --format github").exits(2).stdout;
    assert_eq!(output.lines().count(), 3);
    insta::assert_snapshot!(output);
}

#[test]
fn no_text_for_people_holds_a_workflow_command() {
    let project = Project::new().file("::a.json", failed_tool()).file(
        "::a.aui",
        r#"expect false because "::error::one\n ::stop-commands::two ##[error]three""#,
    );
    for format in ["pretty", "short"] {
        let output = project.run(&format!("check ::a.aui --format {format}"));
        for line in output.exits(1).all().lines() {
            assert!(!line.trim_start().starts_with("::"), "{line}");
            assert!(!line.contains("##["), "{line}");
        }
    }
}

#[test]
fn sarif_places_each_result_and_declares_its_rule() {
    let project = mixed();
    project
        .run("check --report sarif=out/a.sarif --report short=out/a.txt")
        .exits(2)
        .says("FAIL");
    assert_eq!(project.read("out/a.txt").lines().count(), 3);
    insta::assert_snapshot!(
        project
            .read("out/a.sarif")
            .replace(env!("CARGO_PKG_VERSION"), "VERSION")
    );
}

#[test]
#[ignore = "needs Node"]
fn sarif_fits_its_schema() {
    let project = mixed();
    project.run("check --report sarif=a.sarif").exits(2);
    assert_script_accepts("sarif.js", &project.path("a.sarif"));
}

#[test]
#[ignore = "needs Node and Chromium"]
fn the_html_report_works_in_a_browser() {
    let markup =
        r#"</script><img src=x onerror=\"document.title='owned'\"> sk-madeUp4471walrus99120"#;
    let hostile = stream(&[format!(
        r#"model.completed "id": "<i>", "title": "{markup}", "detail": "{markup}", "turnId": "{markup}""#
    )]);
    let long = (0..10_000).map(|number| {
        format!(
            r#"model.delta "detail": "{number} ", "turnId": "t{}""#,
            number / 100
        )
    });
    let project = Project::standard()
        .file("hostile.json", hostile)
        .file("long.json", stream(&long.collect::<Vec<_>>()))
        .edit(
            "fixtures/hitl-action.json",
            r#"["approve", "reject"]"#,
            r#"["approve"]"#,
        );
    project
        .run("check specs hostile.json long.json --report html=report.html")
        .exits(1);
    let html = project.read("report.html");
    assert!(!html.contains("walrus"), "the report shows the secret");
    assert!(html.len() < 32 << 20, "the report has {} bytes", html.len());
    assert_script_accepts("report.js", &project.path("report.html"));
}

#[test]
fn junit_lists_what_fail_fast_left_out() {
    let project = Project::new()
        .file("a.json", "[")
        .file("b.json", failed_tool());
    project
        .run("check a.json b.json --fail-fast -j1 --format junit")
        .exits(1)
        .says(r#"skipped="1""#);
}

#[test]
fn a_report_replaces_no_input() {
    let project = Project::new()
        .file("a.json", failed_tool())
        .file("a.aui", "expect true");
    for reports in [
        "json=./a.json",
        "json=a.aui",
        "json=auic.toml",
        "json=out --report junit=out",
        "json=-",
    ] {
        project
            .run(&format!("check a.aui --report {reports}"))
            .exits(2)
            .says("invalid_setting");
    }
    assert_eq!(project.read("a.json"), failed_tool());
}

#[test]
#[cfg(unix)]
fn a_report_to_stdout_keeps_the_log() {
    let project = Project::new()
        .file("a.json", failed_tool())
        .file("log", "before\n");
    let log = std::fs::File::options()
        .append(true)
        .open(project.path("log"))
        .unwrap();
    project
        .command(&["check", "a.json", "--report", "json=/dev/stdout"])
        .stdout(log)
        .status()
        .unwrap();
    let log = project.read("log");
    assert!(log.starts_with("before"), "{log}");
    assert!(log.contains("fixtureId"), "{log}");
}
