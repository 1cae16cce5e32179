//! No entry holds a message's wording, so that any message can be reworded.

use std::path::PathBuf;

use regex::Regex;
use serde_json::Value;

use crate::{
    harness::{Project, failed_tool},
    rules::{Side, manual},
};

const FILE: &str = "wording.json";

/// Writes a baseline of all that the command finds, and gives its text. Any two words in a row
/// that it holds must come from the specs, or from the files at the top of the project.
#[track_caller]
pub(crate) fn assert_no_wording(project: &Project, command: &str) -> String {
    let folders = ["", "specs"].map(|name| std::fs::read_dir(project.path(name)));
    let paths = folders
        .into_iter()
        .flatten()
        .flatten()
        .map(|file| file.unwrap().path());
    let is_baseline = |path: &PathBuf| path.ends_with(FILE) || path.ends_with("known.json");
    let contents = paths
        .filter(|path| !is_baseline(path))
        .filter_map(|path| std::fs::read(path).ok());
    let inputs = String::from_utf8_lossy(&contents.collect::<Vec<_>>().concat()).into_owned();

    project.run(&format!(
        "{command} --deny-warnings --baseline {FILE} --update-baseline"
    ));
    let Ok(text) = std::fs::read_to_string(project.path(FILE)) else {
        return String::new();
    };
    let baseline: Value = serde_json::from_str(&text).unwrap();
    let moment = Regex::new(r#""check":"(after [^:]*|always|eventually): "#).unwrap();
    let phrase = Regex::new(r#"[" ]([a-zA-Z]+,? [a-z]+|nothing|none)[" ,;:]"#).unwrap();
    let entries = moment.replace_all(&baseline.to_string(), "\"").into_owned();
    for found in phrase.captures_iter(&entries) {
        assert!(inputs.contains(&found[1]), "`{}` is in {text}", &found[1]);
    }
    text
}

#[test]
fn not_of_any_example_in_the_manual() {
    let mut tried = 0;
    for page in manual().iter().filter(|page| page.has_runnable_example()) {
        let (project, command) = page.example(Side::Failing);
        tried += usize::from(assert_no_wording(&project, &command).contains(&page.rule));
    }
    assert!(tried >= 100, "only {tried} rules reached a baseline");
}

#[test]
fn not_of_any_way_for_an_assertion_to_fail() {
    let spec = "
        fixture 'a.jsonl'
        reject sequence_gap at 'e1'
        transport offers read
        expect messages[9].text == 'a' or timeline.len == 0 and false
        expect timeline.all(status == 'canceled')
        expect timeline.any(false)
        expect timeline.map(1).distinct
        expect artifacts.all(true)
        always { expect timeline.len > 5 }
        eventually { expect timeline.len > 5 and artifacts.all(true) }
        after each (sequence == 9) { expect true }
        after each (sequence == 1) { expect number(event.title) == dom('li').len }
        dom '.agent-process-entry' absent
        dom '.agent-process-entry' text == ''
        dom 'video' exists
        click '.agent-ui-projection' calls onResolveAction
    ";
    let project = Project::new()
        .file("a.jsonl", failed_tool())
        .file("a.aui", spec);
    let text = assert_no_wording(&project, "check a.aui");
    assert!(text.matches(r#""rule""#).count() >= 15, "{text}");
}
