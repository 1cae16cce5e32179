//! The contract without the parts that a target has decided against.

use enumset::EnumSet;

use crate::{
    contract::Part,
    finding::{Finding, Rule, Subject},
    fixture::{Cut, Delivery, Fixture, Point},
    json::Value,
    model::Event,
    projection::Projector,
};

/// The attribute by which a view shows `hydration.status`.
const HYDRATION_ATTRIBUTE: &str = " data-hydration-status";

/// What a target lacks. By default that is nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lacks(EnumSet<Part>);

impl FromIterator<Part> for Lacks {
    fn from_iter<Parts: IntoIterator<Item = Part>>(parts: Parts) -> Self {
        Self(parts.into_iter().collect())
    }
}

impl Lacks {
    pub(crate) fn and(self, parts: EnumSet<Part>) -> Self {
        Self(self.0 | parts)
    }

    pub(crate) fn parts(self) -> EnumSet<Part> {
        self.0
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn contains(self, part: Part) -> bool {
        self.0.contains(part)
    }

    /// The fields of the state that belong to lacking parts.
    pub(super) fn fields(self) -> Vec<&'static str> {
        self.0.iter().filter_map(Part::field).collect()
    }

    /// A state with all that belongs to a lacking part taken out.
    pub(crate) fn leave_out_of(self, state: Value) -> Value {
        if self.is_empty() {
            return state;
        }
        state.with_fields(move |state, field| {
            if self.covers_path(field) {
                return None;
            }
            match state.get(field)? {
                Value::List(parts) if field == "messages" && self.contains(Part::UserMessage) => {
                    let is_users = |part: &Value| part.string("role").as_deref() == Some("user");
                    Some(parts.iter().filter(|part| !is_users(part)).collect())
                }
                value => Some(value),
            }
        })
    }

    /// The reference's fold for a target without hydration, which reads no read model and applies
    /// each new event as it comes. `None` where that is the usual fold.
    pub(crate) fn fold_at<'f>(
        self,
        fixture: &'f Fixture,
        delivery: &Delivery<'f>,
        point: Point,
    ) -> Option<Projector<'f>> {
        if !self.contains(Part::Hydration) {
            return None;
        }
        let arrived = match point {
            Point::Arrival(number) => delivery.arrival(number).arrived as usize,
            Point::Start | Point::Recovered(_) => 0,
            Point::End => fixture.events().len(),
        };
        // Until an event arrives, a target is given those of the read model as its stream.
        if arrived == 0 {
            return None;
        }
        let mut seen = foldhash::HashSet::default();
        let mut events: Vec<&Event> = fixture.events()[..arrived].iter().collect();
        events.retain(|event| seen.insert(event.id.as_str()));
        let usual = delivery.cut(point).events;
        let places = events.iter().copied().map(std::ptr::from_ref);
        if places.eq(usual.iter().map(std::ptr::from_ref)) {
            return None;
        }
        Some(Projector::of(&Cut {
            events: events.into_iter().collect(),
            is_stale: false,
        }))
    }

    /// Whether a finding of an invariant, of the DOM contract or of `expected` is about a lacking part.
    pub(super) fn covers(self, finding: &Finding) -> bool {
        let Some(key) = &finding.key else {
            return false;
        };
        let Subject::Named(subject) = &key.subject else {
            return false;
        };
        match finding.rule {
            Rule::AttributeMismatch if subject.ends_with(HYDRATION_ATTRIBUTE) => {
                self.contains(Part::Hydration)
            }
            _ => self.covers_path(subject),
        }
    }

    /// Whether the text starts with a path into the field of a lacking part.
    fn covers_path(self, text: &str) -> bool {
        let field = text.split(['.', '[', ' ']).next();
        self.0.iter().any(|part| part.field() == field)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_belongs_to_a_lacking_part_is_left_out() {
        let state = json!({
            "messages": [{"role": "user"}, {"role": "assistant"}, {"type": "reasoning"}],
            "mcp": {},
            "coding": {},
        });
        let lacks = Lacks::from_iter([Part::UserMessage, Part::Mcp]);
        assert_eq!(
            lacks.leave_out_of((&state).into()).to_json(),
            json!({"messages": [{"role": "assistant"}, {"type": "reasoning"}], "coding": {}})
        );
    }

    #[test]
    fn a_finding_is_covered_by_the_field_that_it_is_about() {
        let lacks = Lacks::from_iter([Part::Coding, Part::Hydration]);
        for (rule, subject, found, is_covered) in [
            (Rule::InvalidState, "hydration", "", true),
            (Rule::InvalidState, "messages", "coding", false),
            (Rule::ExpectedNotMet, "coding.fileCount", "0", true),
            (Rule::ElementMissing, "codingStyle .a count", "0", false),
            (
                Rule::AttributeMismatch,
                ".a data-hydration-status",
                "",
                true,
            ),
            (Rule::AttributeMismatch, ".a data-runtime-status", "", false),
        ] {
            let finding = Finding::error(rule, "").about(subject, found);
            assert_eq!(lacks.covers(&finding), is_covered, "{subject} {found}");
        }
    }
}
