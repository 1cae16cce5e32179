//! The layout as text, for `docs/dom.md`.

use super::{
    layout,
    part::{Part, PartContent, Shown, TextSource},
};

const ATTRIBUTES_PER_LINE: usize = 4;

pub(crate) fn outline() -> String {
    let mut writer = OutlineWriter::default();
    writer.part(&layout::PROJECTION, "");
    writer.text
}

#[derive(Default)]
struct OutlineWriter {
    text: String,
    /// The classes of the parts so far. A part that recurs is described only once.
    described: Vec<&'static str>,
}

impl OutlineWriter {
    fn part(&mut self, part: &Part, indent: &str) {
        if matches!(part.shown, Shown::Wrapper) {
            for inner in part.parts() {
                self.part(inner, indent);
            }
            return;
        }
        let heading = heading(part);
        if !part.class.is_empty() && self.described.contains(&part.class) {
            self.text += &format!("{indent}{heading}    as above\n");
            return;
        }
        self.described.push(part.class);
        self.text += &format!("{indent}{heading}\n");
        for line in details(part) {
            self.text += &format!("{indent}    {line}\n");
        }
        for inner in part.parts() {
            self.part(inner, &format!("{indent}  "));
        }
    }
}

/// `li.agent-process-entry +status    each of timeline`
fn heading(part: &Part) -> String {
    let mut heading = part.tag.to_owned();
    if !part.class.is_empty() {
        heading += &format!(".{}", part.class);
    }
    if let Some(modifier) = &part.modifier {
        heading += &format!(" +{}", describe(modifier));
    }
    if let Shown::Each(list) | Shown::Picked(list, _) = part.shown {
        heading += &format!("    each of {list}");
    }
    heading
}

/// The lines under a heading: the attributes, then the text that the contract asks for.
fn details(part: &Part) -> Vec<String> {
    let attribute = |(name, source): &(&str, TextSource)| match source {
        TextSource::Fixed(value) => format!("[{name}={value}]"),
        _ => format!("[{name}]"),
    };
    let mut lines = Vec::new();
    for row in part.attributes.chunks(ATTRIBUTES_PER_LINE) {
        lines.push(row.iter().map(attribute).collect::<Vec<_>>().join(" "));
    }
    for content in part.content {
        match content {
            PartContent::Fact(_, source) => lines.push(format!("shows {}", describe(source))),
            PartContent::Exact(tag, source) => {
                lines.push(format!("{tag} holds exactly {}", describe(source)));
            }
            PartContent::Part(_) | PartContent::Label(..) => {}
        }
    }
    lines
}

fn describe(source: &TextSource) -> String {
    match source {
        TextSource::Fixed(text) => (*text).into(),
        TextSource::Field(path) | TextSource::Joined(path, _) => (*path).into(),
        TextSource::FirstOf(paths) => paths.join(" | "),
        TextSource::Length(path) | TextSource::LengthUnlessZero(path) => format!("{path}.len"),
        // The only computed text that the contract asks for is a counter's modifier.
        TextSource::Made(_) => "ready or idle".into(),
    }
}
