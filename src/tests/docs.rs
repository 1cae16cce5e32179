//! The reference pages that derive from declarations. `UPDATE_DOCS=1 cargo test` rewrites them.

use std::fmt::Write;

use crate::{
    contract::{Type, element, page, state},
    diagnostic::Page,
    finding::{Code, Rule},
    text::code_list,
    view,
};

const MARKER: &str = "<!-- Generated below this line. -->\n";

fn assert_current(page: &str, generated: &str) {
    let path = format!("{}/docs/{page}", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(&path).unwrap();
    let wanted = format!("{}{MARKER}{generated}", text.split(MARKER).next().unwrap());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &wanted).unwrap();
    } else {
        assert!(
            text == wanted,
            "docs/{page} is out of date; run `UPDATE_DOCS=1 cargo test`"
        );
    }
}

fn linked(ty: Type) -> String {
    match ty {
        Type::List(item) => format!("list of {}", linked(*item)),
        Type::Record(shape) => format!(
            "[{}](#{})",
            shape.name,
            shape.name.to_lowercase().replace(' ', "-")
        ),
        Type::OneOf(words) if words == state::STATUSES => "status".into(),
        Type::OneOf(words) => code_list(words, "or"),
        Type::Word(words) if words.len() < 10 => format!("usually {}", code_list(words, "or")),
        _ => ty.to_string(),
    }
}

#[test]
fn the_state_page_is_current() {
    let mut page = String::new();
    for shape in state::SHAPES
        .iter()
        .chain(page::SHAPES)
        .chain(element::SHAPES)
    {
        writeln!(
            page,
            "\n## {}{}\n\n| Field | Type | |\n|---|---|---|",
            shape.name[..1].to_uppercase(),
            &shape.name[1..]
        )
        .unwrap();
        for group in shape
            .fields
            .chunk_by(|a, b| linked(a.ty) == linked(b.ty) && a.doc.is_empty() && b.doc.is_empty())
        {
            let names: Vec<_> = group
                .iter()
                .map(|it| format!("`{}`{}", it.name, if it.is_required { "" } else { "?" }))
                .collect();
            writeln!(
                page,
                "| {} | {} | {} |",
                names.join(", "),
                linked(group[0].ty),
                group[0].doc
            )
            .unwrap();
        }
    }
    assert_current("state.md", &page);
}

#[test]
fn the_dom_page_is_current() {
    assert_current("dom.md", &format!("\n```text\n{}```\n", view::outline()));
}

#[test]
fn every_category_and_rule_is_explained() {
    for code in Code::all() {
        assert!(
            Page::of(code.name()).is_some(),
            "docs/rules.md has no section for {}",
            code.name()
        );
    }
    for rule in Rule::ALL {
        let page = Page::of(rule.name()).unwrap();
        assert!(
            page.body.contains("```diff"),
            "{} has no example",
            rule.name()
        );
        assert!(
            rule.category().is_none() || page.advice().is_some(),
            "{} has no advice",
            rule.name()
        );
    }
}
