//! `docs/rules.md` is the one source of what each category and rule means.

const MANUAL: &str = include_str!("../../docs/rules.md");

/// The section about one category or rule.
pub struct Page {
    pub body: &'static str,
}

impl Page {
    /// `sequence_gap` is both a category and a rule. This gives the rule.
    pub fn of(name: &str) -> Option<Self> {
        Self::under(&format!("\n### `{name}`\n")).or_else(|| Self::of_category(name))
    }

    pub fn of_category(name: &str) -> Option<Self> {
        Self::under(&format!("\n## `{name}`\n"))
    }

    fn under(heading: &str) -> Option<Self> {
        let rest = MANUAL.split_once(heading)?.1;
        Some(Self { body: rest.split("\n##").next()?.trim() })
    }

    /// What to try: the line that starts with `Fix:`.
    pub fn advice(&self) -> Option<String> {
        self.body.lines().find_map(|line| line.strip_prefix("Fix: ")).map(String::from)
    }
}
