//! Walking pest's pairs.

use crate::spec::grammar::Production;

pub(super) type Pair<'s> = pest::iterators::Pair<'s, Production>;

/// These have names only so that a syntax error can say which one is missing.
const SILENT: [Production; 33] = [
    Production::comma,
    Production::colon,
    Production::equals,
    Production::open_paren,
    Production::open_block,
    Production::close_brace,
    Production::close_bracket,
    Production::close_paren,
    Production::FIXTURE,
    Production::USE,
    Production::ALLOW,
    Production::REJECT,
    Production::AT,
    Production::TRANSPORT,
    Production::OFFERS,
    Production::NEEDS,
    Production::PLAY,
    Production::AFTER,
    Production::ALWAYS,
    Production::EVENTUALLY,
    Production::LET,
    Production::CASE,
    Production::SCENARIO,
    Production::PROPS,
    Production::TO,
    Production::BECAUSE,
    Production::EXPECT,
    Production::DOM,
    Production::CLICK,
    Production::CALLS,
    Production::WHERE,
    Production::AND,
    Production::OR,
];

/// The children of a pair that mean something. The grammar says which are there.
pub(super) struct Parts<'s>(std::vec::IntoIter<Pair<'s>>);

impl<'s> Parts<'s> {
    pub(super) fn of(pair: Pair<'s>) -> Self {
        Self::among(pair.into_inner())
    }

    pub(super) fn among(pairs: impl Iterator<Item = Pair<'s>>) -> Self {
        let parts: Vec<_> = pairs
            .filter(|pair| !SILENT.contains(&pair.as_rule()))
            .collect();
        Self(parts.into_iter())
    }

    pub(super) fn remaining(&self) -> usize {
        self.0.len()
    }

    /// The next part, where the grammar leaves no choice.
    pub(super) fn required(&mut self) -> Pair<'s> {
        self.next().expect("the grammar requires this part")
    }

    /// Skips the next part if it is a `production`, and gives whether it was.
    pub(super) fn eat(&mut self, production: Production) -> bool {
        let is_next = matches!(self.0.as_slice(), [next, ..] if next.as_rule() == production);
        if is_next {
            self.next();
        }
        is_next
    }
}

impl<'s> Iterator for Parts<'s> {
    type Item = Pair<'s>;

    fn next(&mut self) -> Option<Pair<'s>> {
        self.0.next()
    }
}

/// A pair's own text may run on over white space and comments; this ends with its last token.
pub(super) fn text_of<'s>(pair: &Pair<'s>) -> &'s str {
    let mut last = pair.clone();
    while let Some(inner) = last.clone().into_inner().next_back() {
        last = inner;
    }
    &pair.as_str()[..last.as_span().end() - pair.as_span().start()]
}
