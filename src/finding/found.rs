//! What was found, as one text. The first version of the baseline stores it, so it must not change.

use std::fmt;

use crate::text::digest;

/// Comes before [`Found::history`].
const HISTORY: &str = ", then #";

/// What was found. A failure that lasts is reported once, so this also holds what came later.
#[derive(Clone, Debug, Default)]
pub(crate) struct Found {
    pub first: String,
    /// The id of the event after which an `always` first failed.
    pub after: Option<String>,
    /// The later values, where there are few enough to list.
    pub then: Vec<String>,
    /// A digest of the later values, where there may be one for each event.
    pub history: Option<String>,
}

impl Found {
    pub(crate) fn new(first: impl Into<String>) -> Self {
        Self {
            first: first.into(),
            ..Self::default()
        }
    }

    /// Lists a later value, unless the list already ends with its text.
    pub(crate) fn list_later(&mut self, value: &str) {
        let last = self.then.last().unwrap_or(&self.first);
        // The list can be long, so it is printed only if the value could reach past its last item.
        let is_repeat =
            last.ends_with(value) || (value.ends_with(last) && self.to_string().ends_with(value));
        if !is_repeat {
            self.then.push(value.into());
        }
    }

    /// Adds a later failure to the digest.
    pub(crate) fn digest_later(&mut self, later: &Self) {
        let so_far = self.to_string();
        // Baselines of version 1 cut a first value where it looks as if it had a history.
        if self.history.is_none()
            && let Some((kept, _)) = so_far.rsplit_once(HISTORY)
        {
            *self = Self::new(kept);
        }
        self.history = Some(digest(&format!("{so_far}{later}")));
    }
}

impl fmt::Display for Found {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.first)?;
        if let Some(id) = &self.after {
            write!(formatter, " after {id}")?;
        }
        for value in &self.then {
            write!(formatter, ", then {value}")?;
        }
        if let Some(history) = &self.history {
            write!(formatter, "{HISTORY}{history}")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_value_is_listed_unless_the_list_ends_with_it() {
        for (values, expected) in [
            (["a", "a", "a"], "a"),
            (["a", "b", "b"], "a, then b"),
            (["a", "b", "a"], "a, then b, then a"),
            (["12", "2", ""], "12"),
            (["2", "12", "12"], "2, then 12"),
            (["a", "b", "then b"], "a, then b"),
        ] {
            let mut found = Found::new(values[0]);
            found.list_later(values[1]);
            found.list_later(values[2]);
            assert_eq!(found.to_string(), expected, "{values:?}");
        }
    }

    #[test]
    fn later_failures_share_one_digest() {
        let after = |value: &str, id: &str| Found {
            after: Some(id.into()),
            ..Found::new(value)
        };
        for (first, kept) in [("1", "1 after e1"), ("a, then #b", "a")] {
            let mut found = after(first, "e1");
            found.digest_later(&after("2", "e2"));
            let history = digest(&format!("{first} after e12 after e2"));
            let second = format!("{kept}, then #{history}");
            assert_eq!(found.to_string(), second);

            found.digest_later(&after("3", "e3"));
            let history = digest(&format!("{second}3 after e3"));
            assert_eq!(found.to_string(), format!("{kept}, then #{history}"));
        }
    }
}
