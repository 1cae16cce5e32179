//! The examples in `docs/rules.md` are the tests: each must fire its rule, and its fix must be clean.

use crate::harness::{Output, Project, blocks, failed_tool, files, read, with_envelopes};

fn run(section: &str, dropped: char) -> Output {
    let repeat = regex::Regex::new(r"<(\d+) × (.)>").unwrap();
    let mut project = Project::new().file("example.json", failed_tool());
    let mut path = "example.json";
    for (kind, diff) in blocks(section) {
        let text: String = diff
            .lines()
            .filter(|line| !line.starts_with(dropped))
            .map(|line| {
                format!(
                    "{}\n",
                    line.get(2..).unwrap_or_default().replace("<CR>", "\r")
                )
            })
            .collect();
        let text = with_envelopes(&repeat.replace_all(&text, |found: &regex::Captures| {
            found[2].repeat(found[1].parse().unwrap())
        }));
        let bytes = text
            .split("<byte e9>")
            .map(str::as_bytes)
            .collect::<Vec<_>>()
            .join(&0xe9);
        let is_spec = kind == "diff spec";
        path = if is_spec { "example.aui" } else { path };
        project = project.file(
            if is_spec {
                "example.aui"
            } else {
                "example.json"
            },
            bytes,
        );
    }
    project.run(&format!("check {path} --format short"))
}

#[test]
fn every_rule_fires_and_has_a_near_miss() {
    let manual = read("docs/rules.md");
    let other_tests: String = files("tests/cli")
        .iter()
        .chain(&files("src/tests"))
        .map(|path| std::fs::read_to_string(path).unwrap())
        .collect();
    let other_tests = other_tests.to_lowercase().replace('_', "");
    let mut messages = String::new();
    for section in manual.split("\n### `").skip(1) {
        let (rule, section) = section
            .split("\n## ")
            .next()
            .unwrap()
            .split_once('`')
            .unwrap();
        if blocks(section)[0].0 == "diff code" {
            assert!(
                other_tests.contains(&rule.replace('_', "")),
                "{rule} has neither a runnable example nor a test"
            );
            continue;
        }
        let (broken, fixed) = (run(section, '+'), run(section, '-'));
        assert!(
            broken.stdout.contains(&format!("[{rule}]")) && broken.stdout.lines().count() == 1,
            "{rule}: {broken:?}"
        );
        assert_eq!(
            broken.status == 0,
            section.trim().starts_with("A warning"),
            "{rule}: {broken:?}"
        );
        assert!(
            fixed.status == 0 && fixed.stdout.is_empty(),
            "{rule}, fixed: {fixed:?}"
        );
        messages += &broken.stdout;
    }
    insta::assert_snapshot!(messages);
}
