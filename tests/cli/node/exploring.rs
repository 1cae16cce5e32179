//! Bugs in Lime's packages that the standard suite misses, since each takes several particular steps.

use super::{lime, path_of};
use crate::exploring::{assert_short, specs_in};

/// A text in a file and what it becomes, the name of the spec that must be written, and steps that it must have.
struct Bug {
    edit: [&'static str; 3],
    spec: &'static str,
    steps: &'static [&'static str],
}

#[rustfmt::skip]
const BUGS: [Bug; 3] = [
    Bug {
        edit: ["projection/uiState.js", "status: event.status,\n        title: existing", "status: existing?.status === 'failed' && event.subagentId ? 'failed' : event.status,\n        title: existing"],
        spec: "state-graph",
        steps: &["subagent.started", "handoff.requested", "handoff.failed"],
    },
    Bug {
        edit: ["projection/subagents.js", "    if (!current)\n", "    if (current?.status === 'blocked' && event.status === 'failed') return 'blocked';\n    if (!current)\n"],
        spec: "state-subagents",
        steps: &["subagent.started", "subagent.waiting", "subagent.failed"],
    },
    Bug {
        edit: ["ui/subagents.js", "delegations.map((delegation)", "delegations.filter((it) => it.action !== 'handoff' || it.status !== 'failed').map((delegation)"],
        spec: "view-agent-subagent-delegation",
        steps: &["subagent.started", "handoff.requested", "handoff.failed"],
    },
];

#[test]
#[ignore = "needs Node"]
fn exploring_finds_the_bugs_that_the_suite_misses() {
    let settings = "target = 'node:.'\ncompare = true\nbaseline = 'known.json'";
    let mut project = lime().file("auic.toml", settings);
    project.run("check --update-baseline").exits(0);
    for Bug {
        edit: [file, from, to],
        ..
    } in BUGS
    {
        project = project.edit(&path_of(file), from, to);
    }
    project.run("check").exits(0);

    project.run("explore --seed 14 --runs 56").exits(1);
    let specs = specs_in(&project, "explored");
    let mut check = "check --compare=false".to_owned();
    for Bug { spec, steps, .. } in BUGS {
        let found = specs.iter().find(|(name, _)| name.starts_with(spec));
        let (name, text) = found.unwrap_or_else(|| panic!("{spec}: {specs:#?}"));
        assert_short(text, steps);
        check += &format!(" explored/{name}");
    }
    project.run(&check).exits(1).says("0 passed, 3 failed");
    for Bug {
        edit: [file, from, to],
        ..
    } in BUGS
    {
        project = project.edit(&path_of(file), to, from);
    }
    project.run(&check).exits(0);
}
