//! `auic schema`, held against a real validator.

use serde_json::{Value, json};

use crate::harness::{Project, blocks, read, standard_files};

/// Whether Ajv accepts each document.
fn verdicts(schema: &str, documents: &[Value]) -> Vec<bool> {
    let schema = Project::new()
        .run(&format!("schema {schema}"))
        .exits(0)
        .stdout;
    let project = Project::new()
        .file("schema.json", schema)
        .file("documents.json", json!(documents).to_string());
    serde_json::from_str(&project.run_script("validate.js", &[])).unwrap()
}

#[test]
#[ignore = "needs Node"]
fn the_schema_of_a_fixture_accepts_the_suite_and_no_slip() {
    let mut sound = standard_files("fixtures");
    sound.retain(|path| {
        path.extension().unwrap() == "json" && !path.ends_with("reject-schema.json")
    });
    let sound: Vec<Value> = sound
        .iter()
        .map(|path| std::fs::read_to_string(path).unwrap().parse().unwrap())
        .collect();
    assert_eq!(verdicts("fixture", &sound), vec![true; sound.len()]);

    let text = read("fixtures/text-basic.json");
    let slips = [
        (r#""title": "Turn"#, r#""titel": "Turn"#),
        (r#""running""#, r#""runing""#),
        (r#""expected": {"#, r#""expected": {"messageCount": 1, "#),
    ];
    let slipped = slips.map(|(from, to)| text.replacen(from, to, 1).parse().unwrap());
    assert_eq!(verdicts("fixture", &slipped), [false; 3]);
}

#[test]
#[ignore = "needs Node"]
fn the_schema_of_the_settings_accepts_the_manual_and_no_slip() {
    let manual = ["page", "targets", "secrets"]
        .map(|page| read(&format!("docs/{page}.md")))
        .concat();
    let examples = blocks(&manual)
        .into_iter()
        .filter(|(kind, _)| *kind == "toml");
    let sound: Vec<Value> = examples
        .map(|(_, text)| toml::from_str(text).unwrap())
        .collect();
    assert!(sound.len() > 3);
    assert_eq!(verdicts("config", &sound), vec![true; sound.len()]);

    let slips = [
        "fail_fast = true",
        "format = 'xml'",
        "[targets.a]\nlacks = ['pageTool']",
        "[secrets]\nharmless = []",
    ];
    assert_eq!(
        verdicts("config", &slips.map(|it| toml::from_str(it).unwrap())),
        [false; 4]
    );
}

#[test]
fn a_fixture_may_name_its_schema() {
    let fixture = read("fixtures/text-basic.json").replacen(
        '{',
        r#"{"$schema": "../fixture.schema.json","#,
        1,
    );
    let project = Project::new().file("a.json", fixture);
    project.run("check a.json --deny-warnings").exits(0);
    let schema = project.run("schema fixture").exits(0).json();
    assert_eq!(
        schema["definitions"]["event"]["properties"]["sequence"]["type"],
        "integer"
    );
}
