//! The rows of the table of events in a browser's developer tools, copied as text.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::text::pattern;
use crate::{
    finding::{Finding, Rule},
    protocol::framing::Document,
    text::{Source, is_blank},
};

/// The last cell. A browser may put it on a line of its own.
static TIME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:\A|\s)[0-9]{1,2}:[0-9]{2}:[0-9]{2}\.[0-9]{3}\s*\z"));
/// The id, which is mostly empty, and the type. A paste may have turned the tabs into spaces.
static FIRST_CELLS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\A(?:\s*(?:[^\s{]+\s+)?message(?:\s|\z)|(?:[^\t{]*\t)?[A-Za-z][A-Za-z0-9_.-]*\t)")
});

/// Whether the text starts with a row that has its time, or with the usual type and a tab.
pub(super) fn is_table(text: &str) -> bool {
    let mut lines = rows(text);
    let first = lines.next().unwrap_or_default();
    let has_time = TIME.is_match(first) || lines.next().is_some_and(|next| TIME.is_match(next));
    FIRST_CELLS.is_match(first) && (has_time || first.trim_start().starts_with("message\t"))
}

pub(super) fn read(file: &Arc<Source>, document: &mut Document) -> Result<(), Box<Finding>> {
    for line in rows(&file.text) {
        let row = &line[..TIME.find(line).map_or(line.len(), |time| time.start())];
        if is_blank(row) {
            continue;
        }
        let Some(cells) = FIRST_CELLS.find(row) else {
            let message = "this line is no whole row of the EventStream tab";
            let finding = Finding::error(Rule::UnknownFormat, message)
                .at(file.span_of(line), "it has no type")
                .help("Copy whole rows, or export a HAR instead.".to_owned());
            return Err(Box::new(finding));
        };
        document.read_data(file, row[cells.end()..].trim())?;
    }
    Ok(())
}

/// The lines after the table's heading, whose cells may each have a line.
fn rows(text: &str) -> impl Iterator<Item = &str> {
    text.lines().skip_while(|line| {
        let mut words = line.split_whitespace();
        words.all(|word| matches!(word, "Id" | "ID" | "Type" | "Data" | "Time"))
    })
}
