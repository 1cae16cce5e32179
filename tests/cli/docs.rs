//! What the README and the pages under `docs/` show is true.

use crate::harness::{Project, blocks, files, read, root};

/// The path of each page, from the root of the repository.
fn pages() -> Vec<String> {
    let mut pages = vec!["README.md".to_owned(), "CONTRIBUTING.md".to_owned()];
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
fn every_spec_for_a_page_in_the_docs_compiles() {
    let text: String = pages().iter().map(|page| read(page)).collect();
    let mut specs = blocks(&text);
    specs.retain(|(kind, _)| *kind == "aui page");
    assert!(specs.len() > 3);
    for (_, spec) in specs {
        let project = Project::standard().file("specs/example.aui", spec);
        project.run("compile specs/example.aui").exits(0);
    }
}

/// The output that the README shows under a command.
pub(crate) fn output_in_readme(command: &str) -> String {
    let readme = read("README.md");
    let mut outputs = blocks(&readme).into_iter();
    let output = outputs.find_map(|(_, text)| text.strip_prefix(&format!("$ {command}\n")));
    output.unwrap().into()
}

#[test]
fn the_readme_shows_a_real_failure_of_a_capture() {
    let start = r#"{"type":"RUN_STARTED","threadId":"t1","runId":"r1"}"#;
    let delta = r#"{"type":"TEXT_MESSAGE_CONTENT","messageId":"m1","delta":"Hi"}"#;
    Project::new()
        .file("capture.sse", format!("data: {start}\n\ndata: {delta}\n\n"))
        .run("check capture.sse")
        .exits(1)
        .says(&output_in_readme("auic check capture.sse"));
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
    title.replace(' ', "-").replace(['`', '.', '\''], "")
}
