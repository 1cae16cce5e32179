//! `docs/rules.md` and `docs/rules/` are the one source of what each category and rule means.

const MANUAL: &[&str] = &[
    include_str!("../../docs/rules.md"),
    include_str!("../../docs/rules/ag-ui.md"),
    include_str!("../../docs/rules/ai-sdk.md"),
    include_str!("../../docs/rules/captures.md"),
    include_str!("../../docs/rules/view.md"),
    include_str!("../../docs/rules/packages.md"),
    include_str!("../../docs/rules/page.md"),
    include_str!("../../docs/rules/model.md"),
];

/// The section about one category or rule: prose, and for a rule an example in the form of a diff.
pub(crate) struct Page {
    pub body: &'static str,
}

impl Page {
    /// The page of a rule, or else of a category. `sequence_gap` is both.
    pub(crate) fn of(name: &str) -> Option<Self> {
        Self::under(&format!("\n### `{name}`\n")).or_else(|| Self::of_category(name))
    }

    pub(crate) fn of_category(name: &str) -> Option<Self> {
        Self::under(&format!("\n## `{name}`\n"))
    }

    /// The first line, which says what it is about.
    pub(crate) fn summary(&self) -> &'static str {
        self.body.lines().next().unwrap_or_default()
    }

    /// What to try: the line that starts with `Fix:`.
    pub(crate) fn advice(&self) -> Option<String> {
        self.line_after("Fix: ").map(String::from)
    }

    /// The same, followed by the line that starts with `With PROTOCOL:`, if there is one.
    pub(crate) fn advice_for(&self, protocol: &str) -> Option<String> {
        let particular = self.line_after(&format!("With {protocol}: "))?;
        Some(format!("{} {particular}", self.advice()?))
    }

    fn line_after(&self, start: &str) -> Option<&'static str> {
        self.body.lines().find_map(|line| line.strip_prefix(start))
    }

    /// For a terminal: the prose, then the example once as it fails and once as it is fixed.
    pub(crate) fn text(&self) -> String {
        let prose = self.body.split("```").next().unwrap_or_default();
        let failing = self.example_without('+');
        let fixed = self.example_without('-');
        let mut text = format!("{prose}Failing:\n\n{failing}\nFixed:\n\n{fixed}");
        if self.body.contains("\"eventClass\"") {
            text += "\nEvents show only the fields that matter.\n";
        }
        text
    }

    fn under(heading: &str) -> Option<Self> {
        let (_, rest) = MANUAL.iter().find_map(|file| file.split_once(heading))?;
        let body = rest.split("\n##").next()?.trim();
        Some(Self { body })
    }

    /// One side of the example, indented: all but the lines that the diff marks with `sign`.
    fn example_without(&self, sign: char) -> String {
        let mut blocks = Vec::new();
        for fenced in self.body.split("```").skip(1).step_by(2) {
            let mut block = String::new();
            // The first line names the block's language.
            for line in fenced.lines().skip(1) {
                if !line.starts_with(sign) {
                    block += &format!("    {}\n", line.get(2..).unwrap_or_default());
                }
            }
            blocks.push(block);
        }
        blocks.join("\n")
    }
}
