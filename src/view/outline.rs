//! The layout as text, for `docs/dom.md`.

use super::{
    layout,
    part::{Content, Part, Shown, Text},
};

pub(crate) fn outline() -> String {
    let mut text = String::new();
    describe(&layout::PROJECTION, "", &mut Vec::new(), &mut text);
    text
}

fn describe(part: &Part, indent: &str, seen: &mut Vec<&str>, text: &mut String) {
    if matches!(part.shown, Shown::Wrapper) {
        return part
            .parts()
            .for_each(|inner| describe(inner, indent, seen, text));
    }
    let class = if part.class.is_empty() {
        String::new()
    } else {
        format!(".{}", part.class)
    };
    let modifier = part
        .modifier
        .as_ref()
        .map(|modifier| format!(" +{}", source(modifier)))
        .unwrap_or_default();
    let each = match part.shown {
        Shown::Each(list) | Shown::Picked(list, _) => format!("    each of {list}"),
        _ => String::new(),
    };
    *text += &format!("{indent}{}{class}{modifier}{each}", part.tag);
    if !part.class.is_empty() && seen.contains(&part.class) {
        return *text += "    as above\n";
    }
    seen.push(part.class);
    let attributes: Vec<_> = part
        .attributes
        .iter()
        .map(|(name, value)| match value {
            Text::Fixed(value) => format!("[{name}={value}]"),
            _ => format!("[{name}]"),
        })
        .collect();
    let facts = part.content.iter().filter_map(|content| match content {
        Content::Fact(_, fact) => Some(format!("shows {}", source(fact))),
        Content::Body(tag, body) => Some(format!("{tag} holds exactly {}", source(body))),
        _ => None,
    });
    let lines = attributes.chunks(4).map(|row| row.join(" ")).chain(facts);
    text.extend(
        lines
            .map(|line| format!("\n{indent}    {line}"))
            .chain(["\n".into()]),
    );
    part.parts()
        .for_each(|inner| describe(inner, &format!("{indent}  "), seen, text));
}

fn source(text: &Text) -> String {
    match text {
        Text::Fixed(path) | Text::Field(path) | Text::Joined(path, _) => (*path).into(),
        Text::FirstOf(paths) => paths.join(" | "),
        Text::Length(path) | Text::LengthUnlessZero(path) => format!("{path}.len"),
        Text::Made(_) => "ready or idle".into(),
    }
}
