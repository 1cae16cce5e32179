//! What the README and the pages under `docs/` show is true.

use crate::harness::{Project, blocks, files, read, root};

/// The path of each page, from the root of the repository.
fn pages() -> Vec<String> {
    let mut pages = vec!["README.md".to_owned()];
    for path in files("docs") {
        if path.extension().is_some_and(|extension| extension == "md") {
            let from_root = path.strip_prefix(root()).unwrap();
            pages.push(from_root.display().to_string());
        }
    }
    pages
}

#[test]
fn every_spec_in_the_docs_passes() {
    let text: String = pages().iter().map(|page| read(page)).collect();
    let specs: Vec<_> = blocks(&text)
        .into_iter()
        .filter(|(kind, _)| *kind == "aui")
        .collect();
    assert!(specs.len() > 4);
    for (_, spec) in specs {
        let output = Project::standard()
            .file("specs/example.aui", spec)
            .run("check specs/example.aui")
            .exits(0);
        assert!(output.stdout.ends_with(" 0 failed\n"), "{}", output.stdout);
    }
}

#[test]
fn the_readme_shows_a_real_failure() {
    let readme = read("README.md");
    let (_, shown) = blocks(&readme)
        .into_iter()
        .find(|(_, text)| text.starts_with("error["))
        .unwrap();
    let project = Project::standard().edit(
        "fixtures/tool-failure.json",
        r#""kind": "tool", "status": "failed""#,
        r#""kind": "tool", "status": "completed""#,
    );
    project
        .run("check specs/tool-failure.aui")
        .exits(1)
        .says(shown);
}

#[test]
fn the_example_event_is_valid() {
    let page = read("docs/contract.md");
    Project::new()
        .run_with(&["check", "-"], blocks(&page)[0].1)
        .exits(0)
        .says("1 event\n");
}

#[test]
fn links_lead_somewhere() {
    let link = regex::Regex::new(r"\]\(([^)#:]*)(?:#([^)]*))?\)").unwrap();
    for page in pages() {
        for found in link.captures_iter(&read(&page)) {
            let target = if found[1].is_empty() {
                root().join(&page)
            } else {
                root().join(&page).with_file_name(&found[1])
            };
            assert!(target.exists(), "{page} links to {}", &found[0]);
            if let Some(anchor) = found.get(2) {
                let text = std::fs::read_to_string(target).unwrap();
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                let is_found = headings.any(|heading| anchor_of(heading) == anchor.as_str());
                assert!(is_found, "{page} links to {}", &found[0]);
            }
        }
    }
}

/// The anchor that GitHub gives a heading.
fn anchor_of(heading: &str) -> String {
    let title = heading.trim_start_matches('#').trim().to_lowercase();
    title.replace(' ', "-").replace(['`', '.'], "")
}
