//! The versions of the AI SDK.

use std::fmt;

/// A major version of the package `ai`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Major {
    Five = 5,
    Six = 6,
    Seven = 7,
}

/// Some of the majors. It prints as "AI SDK 5 and 6".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Majors(u8);

impl Majors {
    pub(super) const ALL: Self = Self::since(Major::Five);

    pub(super) const fn only(major: Major) -> Self {
        Self(1 << major as u8)
    }

    /// This one and all that are newer.
    pub(super) const fn since(major: Major) -> Self {
        Self(u8::MAX << major as u8)
    }

    pub(super) fn before(major: Major) -> Self {
        Self::ALL.without(Self::since(major))
    }

    pub(super) fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    pub(super) fn among(self, others: Self) -> Self {
        Self(self.0 & others.0)
    }

    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(super) fn has(self, major: Major) -> bool {
        !self.among(Self::only(major)).is_empty()
    }

    /// "AI SDK 7 reads", "AI SDK 6 and 7 read".
    pub(super) fn with_verb(self, verb: &str) -> String {
        let ending = if self.0.count_ones() > 1 { "" } else { "s" };
        format!("{self} {verb}{ending}")
    }
}

impl fmt::Display for Majors {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("AI SDK")?;
        let mut left = self.0.count_ones();
        for major in [Major::Five, Major::Six, Major::Seven] {
            if self.has(major) {
                left -= 1;
                let joint = match left {
                    0 => "",
                    1 => " and",
                    _ => ",",
                };
                write!(formatter, " {}{joint}", major as u8)?;
            }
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
