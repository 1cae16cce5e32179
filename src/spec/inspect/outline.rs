//! The blocks and names of a spec. It reads tokens, so that it works in a broken spec too.

use std::ops::Range;

use super::string_value;
use crate::spec::{
    grammar::Production,
    token::{Line, MAX_NESTING, lines},
};

/// A block, or a `let`.
pub(crate) struct Item {
    pub kind: ItemKind,
    pub name: String,
    /// Its first statement.
    pub header: Range<usize>,
    /// Up to its `}`, or to the end of the text if it has none.
    pub whole: Range<usize>,
    pub children: Vec<Item>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ItemKind {
    Scenario,
    Case,
    /// `after`, `always` or `eventually`.
    Moment,
    Let,
}

/// The items at the top level, in order.
pub(crate) fn outline(text: &str) -> Vec<Item> {
    let mut top_level = Vec::new();
    let mut open: Vec<Item> = Vec::new();
    let mut append = |item: Item, open: &mut Vec<Item>| match open.last_mut() {
        Some(block) => block.children.push(item),
        None => top_level.push(item),
    };
    for line in lines(text) {
        if line.opens_block() && open.len() < MAX_NESTING {
            open.push(Item::of(&line));
        } else if line.first().text == "let" && line.tokens.len() > 1 {
            append(Item::of(&line), &mut open);
        } else if line.text == "}"
            && let Some(mut block) = open.pop()
        {
            block.whole.end = line.last().end();
            append(block, &mut open);
        }
    }
    while let Some(mut block) = open.pop() {
        block.whole.end = text.len();
        append(block, &mut open);
    }
    top_level
}

impl Item {
    fn of(line: &Line) -> Self {
        let header = line.first().start..line.last().end();
        let (kind, name) = match line.tokens[..] {
            [first, name, ..] if first.text == "let" => (ItemKind::Let, name.text.into()),
            [first, name, _] if name.kind == Production::string && first.text == "scenario" => {
                (ItemKind::Scenario, string_value(name))
            }
            [first, name, _] if name.kind == Production::string && first.text == "case" => {
                (ItemKind::Case, string_value(name))
            }
            _ => (
                ItemKind::Moment,
                line.text.trim_end_matches('{').trim_end().into(),
            ),
        };
        Self {
            kind,
            name,
            whole: header.clone(),
            header,
            children: Vec::new(),
        }
    }
}
