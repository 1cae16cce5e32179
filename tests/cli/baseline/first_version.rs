//! A file of the first version, and its migration.

use super::{twin, twins};
use crate::harness::{Project, failed_tool};

const FILE: &str = "known/auic.json";

/// The twins fail alike, and share one entry. A second spec has the other.
fn old() -> Project {
    let baseline = r#"{"version": 1, "failures": [
        {"path":"../specs/a.aui","fixture":"same","rule":"expect_failed","check":"expect timeline[0].status == 'running'","found":"\"blocked\""},
        {"path":"../specs/b.aui","fixture":"b","rule":"expect_failed","check":"expect timeline.len == 9","found":"3"}
    ]}"#;
    twins("b")
        .file("specs/b.aui", "fixture 'b.jsonl'\nexpect timeline.len == 9")
        .file("specs/b.jsonl", failed_tool())
        .file(FILE, baseline)
}

#[test]
fn a_check_reads_it_and_leaves_it_as_it_is() {
    let project = old();
    let before = project.read(FILE);
    project.run("check --deny-warnings").exits(0);
    assert_eq!(project.read(FILE), before);
    let project = project.file("fixtures/b.json", twin("f"));
    let output = project.run("check").exits(1);
    output.says(r#"has changed. It was: "blocked""#);
}

#[test]
fn it_migrates_shard_by_shard_and_no_entry_is_lost_or_weakened() {
    let project = old();
    for shard in ["1/3", "2/3", "3/3"] {
        let update = format!("check --update-baseline --shard {shard}");
        project.run(&update).exits(0);
        assert!(project.read(FILE).contains(r#""version": 2"#));
        assert_eq!(project.read(FILE).contains("version1"), shard != "3/3");
        project.run("check --deny-warnings").exits(0);

        for fixture in ["fixtures/a.json", "fixtures/b.json"] {
            std::fs::write(project.path(fixture), twin("f")).unwrap();
            project.run("check").exits(1);
            std::fs::write(project.path(fixture), twin("b")).unwrap();
        }
    }
    let migrated = project.read(FILE);
    std::fs::remove_file(project.path(FILE)).unwrap();
    project.run("check --update-baseline").exits(0);
    assert_eq!(project.read(FILE), migrated);
}

#[test]
fn a_twin_that_has_migrated_no_longer_shares_the_old_entry() {
    let project = old().file("fixtures/a.json", twin("r"));
    let output = project.run("check --update-baseline --shard 1/3").exits(0);
    output.says("2 of them in version 1");
    project.run("check --deny-warnings").exits(0);
    let project = project.file("fixtures/a.json", twin("b"));
    project.run("check").exits(1);
}

#[test]
fn an_update_of_one_spec_keeps_the_others_while_they_exist() {
    let project = old();
    project.run("check specs/a.aui --update-baseline").exits(0);
    project.run("check --deny-warnings").exits(0);
    std::fs::remove_file(project.path("specs/b.aui")).unwrap();
    project.run("check specs/a.aui --update-baseline").exits(0);
    assert!(!project.read(FILE).contains("version1"));
}
