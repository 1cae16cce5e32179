//! `docs/rules.md` is the one source of what each category and rule means.

const MANUAL: &str = include_str!("../../docs/rules.md");

/// The section about one category or rule.
pub(crate) struct Page {
    pub body: &'static str,
}

impl Page {
    /// `sequence_gap` is both a category and a rule. This gives the rule.
    pub(crate) fn of(name: &str) -> Option<Self> {
        Self::under(&format!("\n### `{name}`\n")).or_else(|| Self::of_category(name))
    }

    pub(crate) fn of_category(name: &str) -> Option<Self> {
        Self::under(&format!("\n## `{name}`\n"))
    }

    fn under(heading: &str) -> Option<Self> {
        let rest = MANUAL.split_once(heading)?.1;
        Some(Self {
            body: rest.split("\n##").next()?.trim(),
        })
    }

    pub(crate) fn summary(&self) -> &'static str {
        self.body.lines().next().unwrap_or_default()
    }

    /// For a terminal: the prose, then the example once as it fails and once as it is fixed.
    pub(crate) fn text(&self) -> String {
        let version = |dropped: char| {
            let blocks = self.body.split("```").skip(1).step_by(2);
            let lines = |block: &str| -> String {
                let kept = block
                    .lines()
                    .skip(1)
                    .filter(|line| !line.starts_with(dropped));
                kept.map(|line| format!("    {}\n", line.get(2..).unwrap_or_default()))
                    .collect()
            };
            blocks.map(lines).collect::<Vec<_>>().join("\n")
        };
        let prose = self.body.split("```").next().unwrap_or_default();
        let legend = if self.body.contains("\"eventClass\"") {
            "\nEvents show only the fields that matter.\n"
        } else {
            ""
        };
        format!(
            "{prose}Failing:\n\n{}\nFixed:\n\n{}{legend}",
            version('+'),
            version('-')
        )
    }

    /// What to try: the line that starts with `Fix:`.
    pub(crate) fn advice(&self) -> Option<String> {
        self.body
            .lines()
            .find_map(|line| line.strip_prefix("Fix: "))
            .map(String::from)
    }
}
