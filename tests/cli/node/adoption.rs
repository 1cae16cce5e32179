//! From a project that has the packages to a green run, by the commands that auic suggests.

use super::lime;

const CONTRACTS: &str = "node_modules/@limecloud/agent-ui-contracts/index.js";

#[test]
#[ignore = "needs Node"]
fn each_of_three_commands_suggests_the_next_and_the_run_is_then_green() {
    let project = lime();
    std::fs::remove_file(project.path("auic.toml")).unwrap();
    project
        .run("init")
        .exits(0)
        .says("run them with `auic check`");
    project
        .run("check")
        .exits(1)
        .says(r#"lacks = ["userMessage", "hydration", "toolCalls", "mcp", "teamWorkbench"]"#)
        .says("`initialReadModel` is ignored")
        .says("The state starts from the events of the fixture's `initialReadModel`.")
        .says("\n  auic check --update-baseline\n");
    project.run("check --update-baseline").exits(0);
    project.run("check").exits(0);

    let mended = project
        .edit("auic.toml", "compare = true", "")
        .run("check")
        .exits(0);
    let output = mended.says("known failures are gone or have shrunk");
    assert!(
        !output.stdout.contains("baseline_entry_gone"),
        "{}",
        output.stdout
    );
}

#[test]
#[ignore = "needs Node"]
fn the_packages_fixtures_run_with_a_folder_and_the_summary_says_what_they_prove() {
    let project = lime();
    let fixtures =
        ["tool-failure", "hitl-action"].map(|it| project.read(&format!("fixtures/{it}.json")));
    let fixtures = fixtures.map(|it| {
        it.replacen(
            r#""pendingActionCount": 0"#,
            r#""pendingActionCount": 7"#,
            usize::from(it.contains("hitl-action")),
        )
    });
    let contracts = format!(
        "{}\nexport const agentUiConformanceFixtures = [{}];",
        project.read(CONTRACTS),
        fixtures.join(",")
    );
    let project = project.file(CONTRACTS, contracts).file(
        "own/a.aui",
        "fixture '../fixtures/tool-success.json'\nexpect true",
    );
    project
        .run("check own")
        .says("packages:contracts")
        .says("proved         tool-failure")
        .says("failed         hitl-action")
        .says("skipped        text-basic");
    let alone = project.run("check own/a.aui").exits(0).stdout;
    assert!(
        !alone.contains("package:") && !alone.contains("packages:"),
        "{alone}"
    );
    project
        .file(
            "page/a.aui",
            "needs page\nscenario 'a' {\nuser says 'Hi'\nagent says 'Ho'\nexpect not page.busy\n}",
        )
        .run("check page")
        .exits(2)
        .says("every spec was skipped");
}
