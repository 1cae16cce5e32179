//! The versions of the AI SDK.

use std::fmt;

use enumset::{EnumSet, EnumSetType};

/// A major version of the package `ai`.
#[derive(Debug, PartialOrd, Ord, EnumSetType)]
pub(crate) enum Major {
    Five = 5,
    Six = 6,
    Seven = 7,
}

/// Some of the majors. It prints as "AI SDK 5 and 6".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Majors(EnumSet<Major>);

impl Majors {
    pub(super) const ALL: Self = Self(EnumSet::all());

    pub(super) fn only(major: Major) -> Self {
        Self(major.into())
    }

    /// This one and all that are newer.
    pub(super) fn since(major: Major) -> Self {
        Self(Self::ALL.0.iter().filter(|it| *it >= major).collect())
    }

    pub(super) fn before(major: Major) -> Self {
        Self::ALL.without(Self::since(major))
    }

    pub(super) fn without(self, others: Self) -> Self {
        Self(self.0 - others.0)
    }

    pub(super) fn among(self, others: Self) -> Self {
        Self(self.0 & others.0)
    }

    pub(super) fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn has(self, major: Major) -> bool {
        self.0.contains(major)
    }

    /// "AI SDK 7 reads", "AI SDK 6 and 7 read".
    pub(super) fn with_verb(self, verb: &str) -> String {
        let ending = if self.0.len() > 1 { "" } else { "s" };
        format!("{self} {verb}{ending}")
    }
}

impl fmt::Display for Majors {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("AI SDK")?;
        for (index, major) in self.0.iter().enumerate() {
            let joint = match self.0.len() - index {
                1 => "",
                2 => " and",
                _ => ",",
            };
            write!(formatter, " {}{joint}", major as u8)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn majors_are_named_in_words() {
        assert_eq!(Majors::ALL.to_string(), "AI SDK 5, 6 and 7");
        let older = Majors::before(Major::Seven);
        assert_eq!(older.with_verb("read"), "AI SDK 5 and 6 read");
        let newest = Majors::ALL.without(older);
        assert_eq!(newest.with_verb("read"), "AI SDK 7 reads");
    }
}
