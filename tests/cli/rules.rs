//! The examples in the manual of rules are the tests: each must fire its rule, and its fix must be clean.
//! A rule whose example cannot be run has a scenario in `rule_scenarios.rs` instead.

use regex::{Captures, Regex};

use crate::harness::{Output, Project, blocks, failed_tool, files, read, with_envelopes};

#[test]
fn every_rule_fires_and_has_a_near_miss() {
    for file in manual_files() {
        let name = file.trim_start_matches("docs/").trim_end_matches(".md");
        let messages = messages_of_examples(&file);
        if !messages.is_empty() {
            insta::assert_snapshot!(name.replace('/', "-"), messages);
        }
    }
}

fn messages_of_examples(file: &str) -> String {
    let mut messages = String::new();
    for page in pages_in(file)
        .iter()
        .filter(|page| page.has_runnable_example())
    {
        let rule = &page.rule;
        let broken = page.run_example(Side::Failing);
        assert!(
            broken.stdout.contains(&format!("[{rule}]")) && broken.stdout.lines().count() == 1,
            "{rule}: {broken:?}"
        );
        assert_eq!(broken.status == 0, page.is_warning(), "{rule}: {broken:?}");
        let fixed = page.run_example(Side::Fixed);
        assert!(
            fixed.status == 0 && fixed.stdout.is_empty(),
            "{rule}, fixed: {fixed:?}"
        );
        messages += &broken.stdout;
    }
    messages
}

/// What the manual says of one rule.
pub(crate) struct RulePage {
    pub rule: String,
    text: String,
}

/// An example is a diff from what breaks the rule to what keeps it.
#[derive(Clone, Copy)]
pub(crate) enum Side {
    Failing,
    Fixed,
}

/// The files that explain rules, from the root of the repository.
pub(crate) fn manual_files() -> Vec<String> {
    let mut names = vec!["docs/rules.md".to_owned()];
    for path in files("docs/rules") {
        names.push(format!(
            "docs/rules/{}",
            path.file_name().unwrap().display()
        ));
    }
    names
}

pub(crate) fn manual() -> Vec<RulePage> {
    manual_files()
        .iter()
        .flat_map(|file| pages_in(file))
        .collect()
}

fn pages_in(file: &str) -> Vec<RulePage> {
    let mut pages = Vec::new();
    for section in read(file).split("\n### `").skip(1) {
        let (rule, rest) = section.split_once('`').unwrap();
        let (text, _) = rest.split_once("\n## ").unwrap_or((rest, ""));
        pages.push(RulePage {
            rule: rule.into(),
            text: text.trim().into(),
        });
    }
    pages
}

impl RulePage {
    /// Whether the example is a stream or a spec, and not the user's code or a command.
    pub(crate) fn has_runnable_example(&self) -> bool {
        let (language, _) = blocks(&self.text)[0];
        language != "diff code"
    }

    pub(crate) fn is_warning(&self) -> bool {
        self.text.starts_with("A warning")
    }

    fn run_example(&self, side: Side) -> Output {
        let (project, command) = self.example(side);
        project.run(&command)
    }

    /// Its files, and the command that checks them. One that has only a spec gets a stream with a failed tool.
    pub(crate) fn example(&self, side: Side) -> (Project, String) {
        let mut project = Project::new().file("example.json", failed_tool());
        let mut checked = "example.json";
        for (language, diff) in blocks(&self.text) {
            let content = expand(&side.of(diff));
            if language == "diff spec" {
                checked = "example.aui";
                project = project.file("example.aui", content);
            } else {
                project = project.file("example.json", content);
            }
        }
        (project, format!("check {checked} --format short"))
    }
}

impl Side {
    fn of(self, diff: &str) -> String {
        let other_sign = match self {
            Self::Failing => '+',
            Self::Fixed => '-',
        };
        diff.lines()
            .filter(|line| !line.starts_with(other_sign))
            .map(|line| format!("{}\n", line.get(2..).unwrap_or_default()))
            .collect()
    }
}

/// Writes out what the manual abbreviates: `<CR>`, `<9 × x>`, `<byte e9>`, and the envelopes of events.
fn expand(example: &str) -> Vec<u8> {
    let text = example.replace("<CR>", "\r");
    let repetition = Regex::new(r"<(\d+) × (.)>").unwrap();
    let repeat = |found: &Captures| found[2].repeat(found[1].parse().unwrap());
    let text = with_envelopes(&repetition.replace_all(&text, repeat));
    let parts: Vec<_> = text.split("<byte e9>").map(str::as_bytes).collect();
    parts.join(&0xe9)
}

#[test]
fn each_spelling_of_a_refusal_forbids_the_result() {
    for (decision, status) in [
        ("cancel", 1),
        ("canceled", 1),
        ("cancelled", 1),
        ("refused", 1),
        ("approve", 0),
    ] {
        let events = crate::harness::stream(&[
            r#"tool.started "toolCallId": "c""#,
            r#"action.required "toolCallId": "c", "actionId": "a""#,
            &format!(
                r#"action.resolved "toolCallId": "c", "actionId": "a", "payload": {{"decision": "{decision}"}}"#
            ),
            r#"tool.result "toolCallId": "c""#,
        ]);
        Project::new()
            .run_with(&["check", "-"], &events)
            .exits(status);
    }
}
