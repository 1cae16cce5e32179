//! The seven conversations that the contract asks every runtime to have.

pub(crate) struct StandardFixture {
    pub name: &'static str,
    /// What it is there to prove.
    pub claim: &'static str,
}

pub(crate) const STANDARD_FIXTURES: [StandardFixture; 7] = [
    standard(
        "text-basic",
        "deltas join, and the final text takes their place",
    ),
    standard(
        "tool-success",
        "a call shows its input, its progress and its result",
    ),
    standard(
        "tool-failure",
        "a failed call shows as failed, with its reason",
    ),
    standard(
        "hitl-action",
        "a request waits for a person, and ends with the answer",
    ),
    standard(
        "artifact-evidence",
        "artifacts and evidence appear as refs, and stay current",
    ),
    standard(
        "stream-repair",
        "a stream with a gap is repaired from the read model",
    ),
    standard(
        "subagent-handoff",
        "a subagent works under its task, and hands it back",
    ),
];

const fn standard(name: &'static str, claim: &'static str) -> StandardFixture {
    StandardFixture { name, claim }
}
