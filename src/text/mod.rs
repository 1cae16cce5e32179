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

/// Our own JavaScript modules as the body of one scope. Each import must take one line.
pub(crate) fn join_modules(modules: &[&str]) -> String {
    let mut source = String::new();
    for line in modules.iter().flat_map(|module| module.lines()) {
        if !line.starts_with("import ") {
            source += line.strip_prefix("export ").unwrap_or(line);
            source.push('\n');
        }
    }
    source
}
