//! Colours, symbols and folds. None of them needs the spec to compile.

use lsp_types::{
    FoldingRange, SemanticToken, SemanticTokenType, SemanticTokens, SemanticTokensLegend,
    SymbolKind,
};
use serde_json::json;

use super::document::Document;
use crate::{
    spec::inspect::{Highlight, Item, ItemKind, highlights, outline},
    text::is_blank,
};

const TOKEN_TYPES: [(Highlight, SemanticTokenType); 10] = [
    (Highlight::Keyword, SemanticTokenType::KEYWORD),
    (Highlight::String, SemanticTokenType::STRING),
    (Highlight::Number, SemanticTokenType::NUMBER),
    (Highlight::Regex, SemanticTokenType::REGEXP),
    (Highlight::Comment, SemanticTokenType::COMMENT),
    (Highlight::Operator, SemanticTokenType::OPERATOR),
    (Highlight::Function, SemanticTokenType::FUNCTION),
    (Highlight::Variable, SemanticTokenType::VARIABLE),
    (Highlight::Property, SemanticTokenType::PROPERTY),
    (Highlight::Constant, SemanticTokenType::ENUM_MEMBER),
];

pub(super) fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TOKEN_TYPES.map(|(_, name)| name).into(),
        token_modifiers: Vec::new(),
    }
}

/// The protocol gives each token's place as a step from the one before.
pub(super) fn semantic_tokens(document: &Document) -> SemanticTokens {
    let mut tokens = SemanticTokens::default();
    let mut previous = lsp_types::Position::default();
    for (offsets, highlight) in highlights(document.text()) {
        let lsp_types::Range { start, end } = document.range(&offsets);
        let column_before = if start.line == previous.line {
            previous.character
        } else {
            0
        };
        tokens.data.push(SemanticToken {
            delta_line: start.line - previous.line,
            delta_start: start.character - column_before,
            length: end.character - start.character,
            token_type: TOKEN_TYPES
                .iter()
                .position(|it| it.0 == highlight)
                .unwrap_or_default() as u32,
            token_modifiers_bitset: 0,
        });
        previous = start;
    }
    tokens
}

pub(super) fn symbols(document: &Document) -> Vec<serde_json::Value> {
    outline(document.text())
        .iter()
        .map(|item| symbol(document, item))
        .collect()
}

/// `lsp_types::DocumentSymbol` cannot be written without naming a deprecated field.
fn symbol(document: &Document, item: &Item) -> serde_json::Value {
    let kind = match item.kind {
        ItemKind::Scenario => SymbolKind::FUNCTION,
        ItemKind::Case => SymbolKind::METHOD,
        ItemKind::Moment => SymbolKind::EVENT,
        ItemKind::Let => SymbolKind::VARIABLE,
    };
    let children: Vec<_> = item
        .children
        .iter()
        .map(|it| symbol(document, it))
        .collect();
    json!({
        // The protocol allows no empty name.
        "name": if is_blank(&item.name) { "…" } else { &item.name },
        "kind": kind,
        "range": document.range(&item.whole),
        "selectionRange": document.range(&item.header),
        "children": children,
    })
}

/// A fold leaves the line of its `}` in view.
pub(super) fn folds(document: &Document) -> Vec<FoldingRange> {
    let mut items = outline(document.text());
    let mut folds = Vec::new();
    while let Some(mut item) = items.pop() {
        let range = document.range(&item.whole);
        if range.end.line > range.start.line + 1 {
            folds.push(FoldingRange {
                start_line: range.start.line,
                end_line: range.end.line - 1,
                ..Default::default()
            });
        }
        items.append(&mut item.children);
    }
    folds.sort_by_key(|fold| fold.start_line);
    folds
}
