//! Warnings for what is legal in an event, and is likely a slip.

use super::EventFields;
use crate::{
    contract::state,
    finding::{Finding, Rule},
    json::RawJson,
    model::{Class, Status},
    text::{fold_spelling, one_typo_from, quote},
};

/// A key with no more bytes is one slip away from too many words, as `mode` is from `model`.
const SHORT_KEY: usize = 5;

impl<'r> EventFields<'r> {
    /// A class of a runtime's own is allowed, unless it is a known one with a slip in it.
    pub(super) fn check_class(&mut self, name: &str, value: RawJson) {
        if self.last_good.names.contains(name) {
            return;
        }
        let Some(meant) = Class::meant_by(name) else {
            self.last_good.names.insert(name.into());
            return;
        };
        let message = format!(
            "the class {} is not the contract's, so a UI ignores it",
            quote(name)
        );
        let finding = Finding::warning(Rule::MisspelledClass, message)
            .help(format!("Did you mean `{meant}`?"));
        self.report(finding, value, "unknown class");
    }

    /// A UI goes by the class in one place and by the status in another, so they must not say the opposite.
    pub(super) fn check_status(&mut self) {
        let (class, status) = (&self.details.class, &self.details.status);
        let meant = match (status, class) {
            (Status::Completed | Status::Running | Status::Pending, _)
                if class.last_word() == "failed" =>
            {
                "failed"
            }
            (Status::Completed, Class::TurnCanceled) => "canceled",
            (Status::Failed, Class::TurnCompleted) => "completed",
            _ => return,
        };
        let Some(value) = self.record.json().member("status") else {
            return;
        };
        let message = format!(
            "a `{}` event has the status `{}`",
            class.name(),
            status.name()
        );
        let help = format!("Give it the status `{meant}`, or another class.");
        let finding = Finding::warning(Rule::StatusContradictsClass, message).help(help);
        self.report(finding, value, "the class says the opposite");
    }

    /// An unknown field is allowed, unless it is a known one with a slip in it, or belongs in the payload.
    pub(super) fn check_spelling(&mut self, key: &str, value: RawJson<'r>) {
        if self.last_good.names.contains(key) {
            return;
        }
        let json = self.record.json();
        let finding = Finding::warning(
            Rule::MisspelledField,
            format!("the field `{key}` is ignored"),
        );
        let folded = fold_spelling(key);
        let is_respelled = |known: &&str| fold_spelling(known) == folded;
        let known: Vec<_> = state::EVENT.keys().collect();
        if let Some(meant) = state::EVENT.keys().find(is_respelled) {
            let label = format!("spelled `{meant}` in the contract");
            self.report(finding.suggest(Some(meant)), json.key_of(value), label);
        } else if state::PAYLOAD_KEYS.contains(&key) {
            if json
                .member("payload")
                .and_then(|it| it.member(key))
                .is_none()
            {
                let help = format!(r#"Put it in the payload: `"payload": {{"{key}": …}}`."#);
                self.report(
                    finding.help(help),
                    json.key_of(value),
                    "not a field of an event",
                );
            }
        } else if let Some(meant) = one_typo_from(key, &known).filter(|_| key.len() > SHORT_KEY) {
            if json.member(meant).is_none() {
                self.report(
                    finding.suggest(Some(meant)),
                    json.key_of(value),
                    "not a field of an event",
                );
            }
        } else {
            self.last_good.names.insert(key.into());
        }
    }
}
