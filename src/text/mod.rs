//! Places in text, and the small helpers that word messages.

mod source;
mod span;
mod splice;
mod suggest;
mod wording;

pub(crate) use source::{Encoding, Source, Undecoded};
pub(crate) use span::{Span, range_within};
pub(crate) use splice::Splice;
pub(crate) use suggest::{did_you_mean, fold_spelling, nearest, one_typo_from};
pub(crate) use wording::{clip, code_list, collapse_space, count, digest, quote, without_indices};

/// An owned string that is cheap to keep and to clone: up to 16 bytes need no allocation.
pub(crate) type Text = lean_string::LeanString;

/// Whether there is nothing but white space.
#[inline]
pub(crate) fn is_blank(text: &str) -> bool {
    let starts_visibly = text.as_bytes().first().is_some_and(u8::is_ascii_graphic);
    !starts_visibly && text.trim_start().is_empty()
}

/// A regular expression that is written in the source.
pub(crate) fn pattern(text: &str) -> regex::Regex {
    regex::Regex::new(text).expect("the pattern is a constant")
}

/// Joins our own JavaScript modules, given by file name and source, into one script. Each must come after
/// those that it imports. All but the last get a scope of their own.
pub(crate) fn join_modules(modules: &[(&str, &str)]) -> String {
    let import = pattern(r#"(?m)^import (\{[^}]*\}) from "\./([^"]+)";"#);
    let export = pattern(r"(?m)^export ((?:async )?(?:function\*?|const|class) (\w+))");
    let mut source = "const modules = {};\n".to_owned();
    for (number, (name, module)) in (1..).zip(modules) {
        let module = import.replace_all(module, r#"const $1 = modules["$2"];"#);
        let names: Vec<_> = export
            .captures_iter(&module)
            .map(|it| it[2].to_owned())
            .collect();
        let body = export.replace_all(&module, "$1");
        if number == modules.len() {
            source += &body;
        } else {
            let names = names.join(", ");
            source +=
                &format!("modules[\"{name}\"] = (() => {{\n{body}return {{ {names} }};\n}})();\n");
        }
    }
    source
}
