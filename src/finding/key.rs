//! What tells one failure from another.
//!
//! Baseline files store what a subject prints, so that text must not change.

use std::fmt;

use super::{Code, Found};

/// What was checked and what was found, apart from the message.
#[derive(Clone, Debug, Default)]
pub(crate) struct Key {
    pub subject: Subject,
    pub found: Found,
}

/// What was checked.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    /// Something that a built-in check names itself: a field, an element, an operation.
    Named(String),
    /// An assertion, as the spec has it.
    Assertion { moment: Moment, text: String },
    /// A path in the state, and the event after which it first differs from the reference's.
    Difference { after: String, path: String },
    /// A finding that must occur, at the event with this id if there is one.
    Rejection { code: Code, at: Option<String> },
}

/// When an assertion must hold.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Moment {
    Start,
    End,
    /// After the event with this id.
    After(String),
    Always,
    /// After each event that meets this condition.
    AfterEach(String),
    /// The assertion's text is that of a whole `eventually` block.
    Eventually,
}

impl Default for Subject {
    fn default() -> Self {
        Self::Named(String::new())
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Named(name) => formatter.write_str(name),
            Self::Assertion { moment, text } => match moment {
                Moment::Start => write!(formatter, "at the start: {text}"),
                Moment::End => formatter.write_str(text),
                Moment::After(id) => write!(formatter, "after {id}: {text}"),
                Moment::Always => write!(formatter, "always: {text}"),
                Moment::AfterEach(condition) => {
                    write!(formatter, "after each ({condition}): {text}")
                }
                Moment::Eventually => write!(formatter, "eventually: {text}"),
            },
            Self::Difference { after, path } => write!(formatter, "after {after}: {path}"),
            Self::Rejection { code, at } => match at {
                Some(id) => write!(formatter, "{} at {id}", code.name()),
                None => formatter.write_str(code.name()),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Rule;

    #[test]
    fn subjects_print_as_baselines_store_them() {
        let assertion = |moment| Subject::Assertion {
            moment,
            text: "expect a".into(),
        };
        let rejection = |at| Subject::Rejection {
            code: Code::Rule(Rule::SequenceGap),
            at,
        };
        let difference = Subject::Difference {
            after: "e1".into(),
            path: "messages[0]".into(),
        };
        for (subject, expected) in [
            (Subject::Named("render".into()), "render"),
            (assertion(Moment::End), "expect a"),
            (assertion(Moment::After("e1".into())), "after e1: expect a"),
            (assertion(Moment::Always), "always: expect a"),
            (
                assertion(Moment::AfterEach("b".into())),
                "after each (b): expect a",
            ),
            (assertion(Moment::Eventually), "eventually: expect a"),
            (difference, "after e1: messages[0]"),
            (rejection(None), "sequence_gap"),
            (rejection(Some("e1".into())), "sequence_gap at e1"),
        ] {
            assert_eq!(subject.to_string(), expected);
        }
    }
}
