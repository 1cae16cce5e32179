//! Judges what the target's own validators say of a user's fixture, and of the state made from it.

use super::wire::{LimeFixture, StateReply};
use crate::{
    contract::{Events, Type, state::READ_MODEL},
    diagnostic::clip_masked,
    finding::{Category, Finding, Flaw, Rule},
    fixture::Fixture,
    json::{self, Value},
    rules,
};

/// Lime requires these of each entry of a read model, and auic does not.
const ONLY_LIME_REQUIRES: [&str; 4] =
    ["displayStatusKey", "actionKind", "targetModule", "resolved"];
/// Lime takes a key for a secret if it holds one of these anywhere, as `inputTokens` does.
const SECRET_WORDS: [&str; 7] = [
    "apikey",
    "api_key",
    "api-key",
    "authorization",
    "password",
    "secret",
    "token",
];

/// A complaint of a validator.
struct Issue<'i> {
    code: &'i str,
    /// Such as `$.events[2].toolCallId`.
    path: &'i str,
    reason: &'i str,
}

/// Reports each complaint that has no ground. `sent` is `fixture` as the target got it.
pub(super) fn judge(fixture: &Fixture, sent: &LimeFixture, reply: &StateReply) -> Vec<Finding> {
    if reply.issues.is_empty() && reply.state_issues.is_empty() {
        return Vec::new();
    }
    let known = KnownIssues::of(fixture, sent);
    let mut findings = Vec::new();
    let mut has_faulty_events = false;
    for issue in reply.issues.iter().map(Issue::of) {
        has_faulty_events |= issue.code == "schema_mismatch" && issue.path.starts_with("$.events");
        if !known.justify(&issue) {
            findings.push(issue.finding(Rule::PackageRejectsFixture, "this fixture"));
        }
    }
    // The state is made of the events, and holds them whole. What is wrong with them has been said.
    let is_new = |issue: &Issue| match issue.code {
        _ if issue.path.contains(".source.") => false,
        "schema_mismatch" => {
            !has_faulty_events
                && !known.null_fields.contains(issue.field())
                && !is_empty_action(issue, reply)
        }
        _ => !known.justify(issue),
    };
    let state_issues = reply.state_issues.iter().map(Issue::of);
    findings.extend(once_for_each_field(state_issues.filter(is_new)));
    findings
}

/// Every complaint about the state of a stream that is sound by both Lime's rules and auic's.
pub(super) fn of_built_in_state(reply: &StateReply) -> Vec<Finding> {
    once_for_each_field(reply.state_issues.iter().map(Issue::of))
}

/// A projection that gets a field wrong does so in every entry of every list.
fn once_for_each_field<'i>(issues: impl Iterator<Item = Issue<'i>>) -> Vec<Finding> {
    let mut fields = foldhash::HashSet::default();
    issues
        .filter(|issue| fields.insert((issue.code, issue.field())))
        .map(|issue| {
            let finding = issue.finding(Rule::PackageRejectsState, "its projection's state");
            finding.with_flaws([Flaw::new(issue.field(), issue.code)])
        })
        .collect()
}

/// Lime's projection leaves these empty for nearly every event, and its validator refuses that.
/// The run of the contracts reports it, so that not every fixture has to.
fn is_empty_action(issue: &Issue, reply: &StateReply) -> bool {
    let pointer = pointer_to(issue.path);
    let value = || {
        let (field, _) = pointer.strip_prefix('/')?.split_once('/')?;
        reply.state.get(field)?.pointer(&pointer[field.len() + 1..])
    };
    matches!(issue.field(), "actionKind" | "targetModule") && value().is_some_and(|it| it == "")
}

/// `$.events[2].id` as `/events/2/id`.
fn pointer_to(path: &str) -> String {
    let steps = path.trim_start_matches('$');
    steps.replace(['.', '['], "/").replace(']', "")
}

impl<'i> Issue<'i> {
    fn of(issue: &'i serde_json::Value) -> Self {
        let text = |key| issue[key].as_str().unwrap_or_default();
        Self {
            code: text("code"),
            path: text("path"),
            reason: text("message"),
        }
    }

    /// The last name in its path.
    fn field(&self) -> &'i str {
        let step = self.path.rsplit('.').next().unwrap_or_default();
        step.split('[').next().unwrap_or_default()
    }

    fn finding(&self, rule: Rule, subject: &str) -> Finding {
        let Self { code, path, reason } = self;
        let message =
            format!("the target's own validator rejects {subject}: {code} at `{path}`: {reason}");
        Finding::error(rule, clip_masked(&message, 400)).about(*path, *code)
    }
}

/// What a validator could rightly, or as Lime's is known to, hold against a fixture.
struct KnownIssues {
    sent: serde_json::Value,
    /// The categories under which auic has findings of its own, be they foreseen or only warnings.
    categories: Vec<Category>,
    has_ill_typed_read_model: bool,
    /// The fields that are `null` in some event. auic takes them for absent, and a projection copies them.
    null_fields: foldhash::HashSet<String>,
}

impl KnownIssues {
    fn of(fixture: &Fixture, sent: &LimeFixture) -> Self {
        let mut findings = Vec::new();
        rules::validate(fixture, &crate::secret::Harmless::default(), &mut findings);
        let categories = findings.iter().filter_map(|it| it.rule.category());
        let mut read_models = fixture.initial.iter().chain(&fixture.last);
        // Only our own reader takes the half of a surrogate pair that a text may end in.
        let text = serde_json::to_string(sent).unwrap_or_default();
        let sent = json::RawJson::parse_deeper(&text).map(Value::from);
        let sent = sent.map(|it| it.to_json()).unwrap_or_default();
        let events = sent["events"].as_array().into_iter().flatten();
        let fields = events.filter_map(serde_json::Value::as_object).flatten();
        let nulls = fields.filter(|(_, value)| value.is_null());
        Self {
            null_fields: nulls.map(|(key, _)| key.clone()).collect(),
            sent,
            categories: categories.collect(),
            has_ill_typed_read_model: read_models.any(|model| {
                let type_error =
                    Type::Record(&READ_MODEL).type_error(&model.json.value(), Events::Skipped);
                type_error.is_some()
            }),
        }
    }

    fn justify(&self, issue: &Issue) -> bool {
        let category = match issue.code {
            "sequence_violation" => Some(Category::Sequence),
            code => Category::ALL.into_iter().find(|it| it.name() == code),
        };
        let Some(category) = category else {
            return false;
        };
        self.categories.contains(&category) || self.is_limes_habit(category, issue.path)
    }

    /// Whether auic accepts on purpose what Lime refuses at this path.
    fn is_limes_habit(&self, category: Category, path: &str) -> bool {
        let (parent_path, key) = path.rsplit_once('.').unwrap_or_default();
        let parent = self
            .sent
            .pointer(&pointer_to(parent_path))
            .unwrap_or(&serde_json::Value::Null);
        match category {
            Category::Schema => {
                let is_in_read_model =
                    path.starts_with("$.initialReadModel") || path.starts_with("$.finalReadModel");
                match parent.get(key) {
                    _ if is_in_read_model && self.has_ill_typed_read_model => true,
                    Some(value) => value.is_null() || value == "",
                    None => is_in_read_model && ONLY_LIME_REQUIRES.contains(&key),
                }
            }
            Category::Secret => {
                let path = path.to_lowercase();
                SECRET_WORDS.iter().any(|word| path.contains(word))
            }
            Category::Scope => {
                let class = parent["eventClass"].as_str().unwrap_or_default();
                class.starts_with("tool.catalog.")
            }
            // A stream may repeat what its snapshot had, and Lime does not look at the snapshot.
            Category::Sequence => self.sent.get("initialReadModel").is_some(),
            _ => false,
        }
    }
}
