//! The Lime packages have real faults. Behind a baseline, mending one must leave the run green.

use super::{lime, path_of};
use crate::harness::Project;

/// A file, a text in it, and what that text becomes.
type Edit = (&'static str, &'static str, &'static str);

const STATE: &str = "projection/uiState.js";

/// A later event updates an artifact. The batch replay and the projector each have this code.
const UPDATE: Edit = (
    STATE,
    "if (!refs.has(id))\n",
    "if (refs.has(id) && event.eventClass === 'artifact.changed') \
         refs.set(id, { ...refs.get(id), ...refViewForEvent(event, id) }); \
     else if (!refs.has(id)) ",
);
const ARTIFACTS: &[Edit] = &[UPDATE, UPDATE];

/// Deltas are read and joined as they are, and the final text replaces them.
#[rustfmt::skip]
const TEXTS: &[Edit] = &[
    (STATE, ": event.detail ?? event.title,", ": event.payload?.delta ?? event.detail ?? '',"),
    (STATE, r#"${needsSpace ? " " : ""}"#, ""),
    (STATE, r#"part.type === "text" && eventClass === "model.delta""#, "/^model.(delta|completed)$/.test(eventClass)"),
    (STATE, "text: mergeStreamText(", "text: (next.type === 'text' && next.state === 'final' && next.text) || mergeStreamText("),
];

fn with(project: Project, (file, from, to): Edit) -> Project {
    project.edit(&path_of(file), from, to)
}

#[test]
#[ignore = "needs Node"]
fn a_fix_leaves_the_run_green_and_names_the_entries_that_can_go() {
    const CHECK: &str = "check specs/artifact-evidence.aui specs/text-basic.aui specs/tool-success.aui \
        --compare --baseline known.json --format short";
    // Otherwise the part too many would make up for the user's in a count, until it is mended.
    let settings = "target = 'app'\n[targets.app]\nnode = '.'\nlacks = ['userMessage']";
    let mut project = lime().file("auic.toml", settings);
    project.run(&format!("{CHECK} --update-baseline")).exits(0);
    for (edits, place) in [
        (ARTIFACTS, "artifacts[#doc-itinerary].title"),
        (TEXTS, "messages[#answer-1].text"),
    ] {
        for edit in edits {
            project = with(project, *edit);
        }
        let output = project.run(CHECK).exits(0);
        output.says(&format!("no longer occurs: reference_differs at `{place}`"));
    }

    project.run(&format!("{CHECK} --update-baseline")).exits(0);
    let spaces_again = (STATE, "${current}${next}", "${current} ${next}");
    with(project, spaces_again).run(CHECK).exits(1);
}

#[test]
#[ignore = "needs Node"]
fn a_new_difference_in_a_field_that_already_differs_is_the_one_reported() {
    const CHECK: &str = "check fixtures/text-basic.json --compare --baseline known.json";
    let project = lime();
    project.run(&format!("{CHECK} --update-baseline")).exits(0);
    let bug = (
        STATE,
        "current.createdAt ?? next.createdAt",
        "next.createdAt",
    );
    let output = with(project, bug).run(CHECK).exits(1);
    output.says(r#"after "answer-2": `messages[#answer-1].createdAt` is"#);
}

#[test]
#[ignore = "needs Node"]
fn a_fault_of_the_view_may_show_at_fewer_points() {
    const CHECK: &str = "check a.aui --baseline known.json";
    let spec = "fixture 'fixtures/text-basic.json'\nafter 'answer-1' { expect true }\nexpect true";
    let attribute = r#""data-part-state": part.state"#;
    let wrong_while = |condition: &str| {
        let wrong = format!(r#""data-part-state": {condition} ? "x" : part.state"#);
        lime()
            .file("a.aui", spec)
            .edit(&path_of("ui/messages.js"), attribute, &wrong)
    };
    let always = wrong_while("true");
    let sometimes = wrong_while("part.sourceEventId == 'answer-1'");
    for (known, now, status) in [(&always, &sometimes, 0), (&sometimes, &always, 1)] {
        known.run(&format!("{CHECK} --update-baseline")).exits(0);
        std::fs::write(now.path("known.json"), known.read("known.json")).unwrap();
        now.run(&format!("{CHECK} --every-failure"))
            .exits(status)
            .says("data-part-state");
    }
}

#[test]
#[ignore = "needs Node"]
fn what_the_reference_leaves_blank_is_free() {
    const CHECK: &str = "check fixtures/tool-failure.json --compare --baseline known.json";
    let project = lime();
    project.run(&format!("{CHECK} --update-baseline")).exits(0);
    let kind = "actionKind: agentEventActionKind(event),";
    let filled = "actionKind: agentEventActionKind(event) || 'none',";
    let project = with(project, ("projection/readModel.js", kind, filled));
    project.run(CHECK).exits(0);
    let project = with(
        project,
        (
            "projection/readModel.js",
            filled,
            "actionKind: 'none', detail: 'x',",
        ),
    );
    project.run(CHECK).exits(1).says(".detail`");
}
