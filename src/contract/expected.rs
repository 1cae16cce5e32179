//! The `expected` block of a fixture.

use std::borrow::Cow;

use crate::{
    finding::{Finding, Rule},
    json::{Json, Value},
    text::{code_list, nearest},
};

#[derive(Default)]
pub(crate) struct Expected<'a> {
    pub values: Vec<Expectation<'a>>,
    /// Categories, rules and event classes, each with its place.
    pub diagnostics: Vec<(Cow<'a, str>, Json<'a>)>,
}

pub(crate) struct Expectation<'a> {
    pub measure: &'static Measure,
    pub value: Json<'a>,
}

/// What a key of `expected` is held against.
pub(crate) struct Measure {
    pub key: &'static str,
    /// A path in the state. A list counts as its length.
    pub path: &'static str,
    /// If set, only items with this status are counted.
    pub status: Option<&'static str>,
    pub bound: Bound,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bound {
    AtLeast,
    Exactly,
}

const fn measure(key: &'static str, bound: Bound, path: &'static str) -> Measure {
    Measure {
        key,
        path,
        status: None,
        bound,
    }
}

const fn with_status(key: &'static str, path: &'static str, status: &'static str) -> Measure {
    Measure {
        key,
        path,
        status: Some(status),
        bound: Bound::Exactly,
    }
}

static MEASURES: [Measure; 22] = [
    measure("status", Bound::Exactly, "runtime.status"),
    measure("messagePartCount", Bound::AtLeast, "messages"),
    measure("timelineEntryCount", Bound::AtLeast, "timeline"),
    measure("graphNodeCount", Bound::AtLeast, "graph"),
    measure("artifactCount", Bound::AtLeast, "artifacts"),
    measure("evidenceCount", Bound::AtLeast, "evidence"),
    measure(
        "pendingActionCount",
        Bound::Exactly,
        "readModel.pendingActions",
    ),
    measure("subagents.threadCount", Bound::AtLeast, "subagents.threads"),
    measure(
        "subagents.delegationCallCount",
        Bound::AtLeast,
        "subagents.delegationCalls",
    ),
    measure(
        "subagents.activityCount",
        Bound::AtLeast,
        "subagents.activities",
    ),
    measure(
        "subagents.hasSubagents",
        Bound::Exactly,
        "subagents.hasSubagents",
    ),
    measure(
        "subagents.activeThreadCount",
        Bound::Exactly,
        "subagents.activeThreadIds",
    ),
    measure(
        "subagents.completedThreadCount",
        Bound::Exactly,
        "subagents.completedThreadIds",
    ),
    measure(
        "subagents.failedThreadCount",
        Bound::Exactly,
        "subagents.failedThreadIds",
    ),
    measure("coding.fileCount", Bound::AtLeast, "coding.files"),
    measure("coding.changeCount", Bound::AtLeast, "coding.changes"),
    measure("coding.patchCount", Bound::AtLeast, "coding.patches"),
    measure("coding.commandCount", Bound::AtLeast, "coding.commands"),
    measure("coding.testCount", Bound::AtLeast, "coding.tests"),
    with_status("coding.blockedCount", "coding.diagnostics", "blocked"),
    with_status("coding.failedPatchCount", "coding.patches", "failed"),
    with_status("coding.failedTestCount", "coding.tests", "failed"),
];

impl Measure {
    pub(crate) fn take<'v>(&self, state: &Value<'v>) -> Option<Value<'v>> {
        Some(match (state.at(self.path)?, self.status) {
            (Value::List(list), None) => list.len().into(),
            (Value::List(list), status) => list
                .iter()
                .filter(|item| item.string("status").as_deref() == status)
                .count()
                .into(),
            (scalar, _) => scalar,
        })
    }
}

impl<'a> Expected<'a> {
    pub(super) fn read(json: Json<'a>, findings: &mut Vec<Finding>) -> Self {
        let mut expected = Self::default();
        if json.is_object() && json.get("status").is_none() {
            findings.push(
                Finding::error(Rule::InvalidFixture, "`expected` has no `status`")
                    .at(json.span(), "no `status`"),
            );
        }
        expected.read_group(json, "", findings);
        expected
    }

    fn read_group(&mut self, group: Json<'a>, prefix: &str, findings: &mut Vec<Finding>) {
        if !group.is_object() {
            return findings.push(wrong_type(prefix.trim_end_matches('.'), group, "an object"));
        }
        for (name, value) in group.members() {
            let key = format!("{prefix}{name}");
            match (
                key.as_str(),
                MEASURES.iter().find(|measure| measure.key == key),
            ) {
                ("subagents" | "coding" | "diagnostics", _) | (_, Some(_)) if value.is_null() => {}
                ("subagents" | "coding", _) => self.read_group(value, &format!("{key}."), findings),
                ("diagnostics", _) if value.is_list() && value.items().all(Json::is_string) => {
                    self.diagnostics.extend(
                        value
                            .items()
                            .filter_map(|item| Some((item.as_str()?, item))),
                    );
                }
                ("diagnostics", _) => findings.push(wrong_type(&key, value, "a list of strings")),
                (_, Some(measure)) => {
                    let (fits, wanted) = match measure.key {
                        "status" => (
                            value.as_str().is_some_and(|status| !status.is_empty()),
                            "a status",
                        ),
                        "subagents.hasSubagents" => {
                            (value.as_bool().is_some(), "`true` or `false`")
                        }
                        _ => (
                            value.as_integer().is_some_and(|count| count >= 0),
                            "an integer from 0",
                        ),
                    };
                    if fits {
                        self.values.push(Expectation { measure, value });
                    } else {
                        findings.push(wrong_type(&key, value, wanted));
                    }
                }
                (_, None) => findings.push(unknown_key(&name, prefix, group.key_of(value))),
            }
        }
    }
}

fn wrong_type(key: &str, value: Json, wanted: &str) -> Finding {
    let path = format!("expected.{key}");
    let message = format!(
        "`{}` must be {wanted}, found {}",
        path.trim_end_matches('.'),
        Value::from(value).preview()
    );
    Finding::error(Rule::InvalidFixture, message).at(value.span(), format!("expected {wanted}"))
}

fn unknown_key(name: &str, prefix: &str, key: Json) -> Finding {
    let keys = MEASURES
        .iter()
        .map(|measure| measure.key)
        .chain(["diagnostics"]);
    let mut known: Vec<_> = keys
        .filter_map(|key| key.strip_prefix(prefix)?.split('.').next())
        .collect();
    known.dedup();
    let message = format!(
        "`expected` has the unknown key {}",
        crate::text::quote(&format!("{prefix}{name}"))
    );
    Finding::error(Rule::UnknownExpectedKey, message)
        .at(key.span(), "this would check nothing")
        .note(format!("The keys here are {}.", code_list(&known, "and")))
        .suggest(nearest(name, known))
}
