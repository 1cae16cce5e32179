//! The report formats, and where `--report` writes them.

mod html;

use serde_json::json;

use crate::harness::{Output, Project, failed_tool, stream};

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

#[test]
fn junit_has_a_test_for_each_case() {
    let xml = mixed().run("check --format junit").exits(2).stdout;
    let mut cases = xml.lines().filter(|line| line.contains("<testcase"));
    assert!(cases.all(|case| case.contains(" time=")));
    insta::assert_snapshot!(
        regex::Regex::new(r#" time="[^"]*""#)
            .unwrap()
            .replace_all(&xml, "")
    );
}

#[test]
fn github_gets_ten_annotations_of_a_level_with_each_cause_among_them() {
    let many = "{\"sequence\": 1, \"eventClass\": \"a\"}\n".repeat(15);
    let project = Project::new().file("a.json", many).file("z.json", "[");
    let output = project
        .run("check a.json z.json --format github")
        .exits(1)
        .stdout;
    let errors: Vec<_> = output
        .lines()
        .filter(|it| it.starts_with("::error"))
        .collect();
    assert_eq!(errors.len(), 10, "{output}");
    assert!(
        errors[1].contains("z.json")
            && errors[9].ends_with("::7 more are in the log of this step."),
        "{output}"
    );
    assert_eq!(
        output.lines().filter(|it| it.starts_with("error ")).count(),
        7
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
    for (flags, status) in [("", 1), ("--format short", 1), ("--list", 0)] {
        let output = project.run(&format!("check ::a.aui {flags}"));
        for line in output.exits(status).all().lines() {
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
    project.run_script("sarif.js", &["a.sarif"]);
}

#[test]
fn sarif_has_a_place_for_every_result_and_nothing_that_was_expected() {
    let results = |project: &Project, arguments: &str| {
        let output = project.run(&format!("check {arguments} --format sarif"));
        output.json()["runs"][0]["results"].take()
    };
    assert_eq!(results(&Project::standard(), "specs"), json!([]));
    let project = Project::new();
    for arguments in ["missing.aui", "-"] {
        let place = &results(&project, arguments)[0]["locations"][0]["physicalLocation"];
        assert_eq!(place["artifactLocation"]["uri"], "auic.toml");
        assert_eq!(place["region"]["startLine"], 1);
    }

    let project = project.file("a.json", failed_tool());
    let fingerprints = |spec: &str| {
        std::fs::write(project.path("a.aui"), spec).unwrap();
        let all = results(&project, "a.aui");
        [0, 1].map(|at| all[at]["partialFingerprints"].to_string())
    };
    let before = fingerprints("expect false\nexpect false");
    assert_ne!(before[0], before[1]);
    assert_eq!(before, fingerprints("\nexpect false\n\nexpect false"));
}

#[test]
fn paths_for_a_code_host_start_at_the_repository_from_any_folder() {
    let project = Project::new()
        .file(".git/HEAD", "")
        .file("web/specs/a.json", failed_tool())
        .file("web/specs/a.aui", "expect false");
    let absolute = project.path("web/specs/a.aui");
    for (format, place) in [
        ("sarif", r#""uri": "web/specs/a.aui""#),
        ("github", "::error file=web/specs/a.aui,"),
        ("junit", r#"file="web/specs/a.aui""#),
    ] {
        for path in ["specs", absolute.to_str().unwrap()] {
            let mut command = project.command(&["check", path, "--format", format]);
            command.current_dir(project.path("web"));
            Output::of(command, "").exits(1).says(place);
        }
    }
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
