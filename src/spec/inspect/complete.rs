//! What could be typed at the cursor.

use super::steps::in_step;
use crate::{
    contract::{Callback, Field, Part, Surface},
    spec::{
        compile::{Compiled, waivable_names},
        grammar::Production,
        literal,
        note::{Access, Note},
        token::{CONNECTIVES, KEYWORDS, Line, PREDICATES, lines},
        typecheck::Helper,
        types::{Kind, Ty},
    },
    view::vocabulary,
};

/// Stands for the word being typed, so that the checker says what could stand there.
pub(super) const CURSOR: &str = "auicCursor";

/// A word to offer.
pub(crate) struct Completion {
    pub word: String,
    /// Shown beside it, such as a field's type. It may be empty.
    pub detail: String,
}

impl Completion {
    fn of_field(field: &Field) -> Self {
        Self {
            word: field.name.into(),
            detail: field.ty.to_string(),
        }
    }
}

/// What to offer. `typed` is the number of bytes before the cursor that a word replaces.
pub(crate) enum Completions {
    Words {
        typed: usize,
        words: Vec<Completion>,
    },
    /// Only the caller knows them.
    EventIds { typed: usize },
    /// The files whose paths start with what was typed.
    Paths { typed: usize, of: FileKind },
}

/// What a path in a statement names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileKind {
    Spec,
    Fixture,
}

/// Compiles a text in the place of the spec, so that it can `use` the same files.
type Compile<'c> = dyn Fn(String) -> Compiled + 'c;

/// What could be typed at the end of `before`, which is the spec up to the cursor.
pub(crate) fn complete(before: &str, compile: &Compile) -> Completions {
    let probe = format!("{before}{CURSOR}");
    let line = match lines(&probe).pop() {
        Some(line) if line.text.ends_with(CURSOR) => line,
        // The cursor is in a comment.
        _ => {
            return Completions::Words {
                typed: 0,
                words: Vec::new(),
            };
        }
    };
    let mut earlier: Vec<_> = line.tokens.iter().map(|token| token.text).collect();
    earlier.pop();
    let last = line.last();
    let is_in_string = last.kind == Production::open_string;
    let quote_length = usize::from(is_in_string);
    let typed = &last.text[quote_length..last.text.len() - CURSOR.len()];

    if let Some(completions) = in_step(&probe, &line) {
        return completions;
    }
    let words = match earlier[..] {
        ["use" | "fixture", ..] if is_in_string => {
            return paths(earlier[0], typed.len());
        }
        ["after"] | ["reject", _, "at"] | ["play", .., "after" | "at"] if is_in_string => {
            return Completions::EventIds { typed: typed.len() };
        }
        ["dom" | "click"] | [.., "dom", "("] if is_in_string => return in_selector(typed),
        ["dom", _, "attr"] | [.., "attr", "("] if is_in_string => {
            plain(vocabulary().attributes.keys().copied())
        }
        [] => plain(KEYWORDS),
        ["after"] => plain(["each"]),
        ["allow" | "reject"] => plain(waivable_names()),
        ["transport"] => plain(["offers"]),
        ["transport", ..] => plain(Surface::ALL.map(Surface::name)),
        ["needs"] | ["needs", .., ","] => plain(Part::names()),
        ["play"] => plain(["cut", "close", "status", "bytes", "batched"]),
        ["play", "cut" | "close"] => plain(["after"]),
        ["play", "status", _] => plain(["at"]),
        ["dom", _] => plain(["exists", "absent", "count", "text", "attr"]),
        ["click", _] => plain(["calls", "sends"]),
        ["click", _, "sends"] => plain(["where", "nothing", "because"]),
        ["click", _, "sends", "nothing"] => plain(["because"]),
        ["click", _, "calls"] => plain(Callback::ALL.map(Callback::name)),
        ["click", _, "calls", _] => plain(["where", "because"]),
        ["expect" | "click" | "let" | "after", .., "==" | "!="]
            if last.text == CURSOR
                && let Some(values) = usual_values(before, compile) =>
        {
            values
        }
        ["expect" | "dom" | "click", ..] | ["let", _, "=", ..] | ["after", "each", "(", ..] => {
            match ask_checker(&probe, &line, compile) {
                Some(words) => words,
                None if is_in_string => Vec::new(),
                None => plain(PREDICATES.into_iter().chain(CONNECTIVES).chain(["because"])),
            }
        }
        _ => Vec::new(),
    };
    Completions::Words {
        typed: typed.len(),
        words,
    }
}

fn paths(keyword: &str, typed: usize) -> Completions {
    let of = match keyword {
        "use" => FileKind::Spec,
        _ => FileKind::Fixture,
    };
    Completions::Paths { typed, of }
}

/// What would be offered if a string were opened at the cursor, with its quotes.
fn usual_values(before: &str, compile: &Compile) -> Option<Vec<Completion>> {
    match complete(&format!("{before}\""), compile) {
        Completions::Words { words, .. } if !words.is_empty() => {
            Some(plain(words.iter().map(|value| literal(&value.word))))
        }
        _ => None,
    }
}

/// `None` if no name or usual value can stand at the cursor, which is at the end of the line.
fn ask_checker(probe: &str, line: &Line, compile: &Compile) -> Option<Vec<Completion>> {
    let compiled = compile(format!("{probe}{}", ending(line)));
    let end = probe.len();
    let cursor = compiled.sources[0].span(end - CURSOR.len()..end);
    let note = compiled.notes.iter().find(|it| it.span.contains(cursor))?;
    let mut words = choices(note);
    if note.access == Access::Bare && note.owner.kind() == Kind::Object {
        let has_request = matches!(line.tokens[..], [_, _, verb, ..] if verb.text == "sends");
        let roots = Ty::PAGE_ROOTS.fields().iter();
        let in_reach = roots
            .filter(|root| (root.is_required || has_request) && !note.owner.may_have(root.name));
        words.extend(in_reach.map(Completion::of_field));
    }
    Some(words)
}

/// What closes the string and the brackets that a line leaves open.
fn ending(line: &Line) -> String {
    let mut closers = Vec::new();
    if line.first().text == "after" {
        closers.push(" {");
    }
    for token in &line.tokens {
        match token.text {
            "(" => closers.push(")"),
            "[" => closers.push("]"),
            "{" => closers.push("}"),
            ")" | "]" | "}" => {
                closers.pop();
            }
            string if token.kind == Production::open_string => closers.push(&string[..1]),
            _ => {}
        }
    }
    let is_at_key = closers.last() == Some(&"}")
        && matches!(line.tokens[..], [.., previous, _] if matches!(previous.text, "{" | ","));
    if is_at_key {
        closers.push(": null");
    }
    closers.into_iter().rev().collect()
}

/// What could stand in place of the name or string that a note is about.
fn choices(note: &Note) -> Vec<Completion> {
    let mut words: Vec<_> = note
        .owner
        .fields()
        .iter()
        .map(Completion::of_field)
        .collect();
    match note.access {
        Access::Member => words.extend(plain(Helper::names_for(&note.owner))),
        Access::Word => {
            let usual = note.owner.words().map_or(&[][..], |it| it.usual);
            return plain(usual.iter().copied());
        }
        Access::Bare => {
            words.extend(note.names.iter().map(|given| Completion {
                word: given.text.clone(),
                detail: given.ty().to_string(),
            }));
            if note.owner.is_state() {
                words.extend(plain(["events"]));
            } else {
                words.extend(plain(["it", "state"]));
            }
            if note.owner.is_element() {
                words.extend(plain(["attr"]));
            }
            words.extend(plain(["dom", "number"]));
        }
    }
    words
}

/// `typed` is the selector up to the cursor.
fn in_selector(typed: &str) -> Completions {
    let vocabulary = vocabulary();
    let head = typed.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_');
    let is_in_text = head
        .rsplit_once(":has-text(")
        .is_some_and(|(_, rest)| !rest.contains(')'));
    let words = if is_in_text {
        Vec::new()
    } else if let Some(name) = compared_attribute(head) {
        match vocabulary.attributes.get(name) {
            Some(values) => plain(values.usual.iter().copied()),
            None => Vec::new(),
        }
    } else if head.ends_with('[') {
        plain(vocabulary.attributes.keys().copied())
    } else if head.ends_with(':') {
        plain(["has-text", "has", "not", "is", "where", "nth-child"])
    } else if head.ends_with('.') {
        plain(vocabulary.classes.iter().copied())
    } else {
        let classes = vocabulary
            .classes
            .iter()
            .filter(|it| it.starts_with("agent-"));
        plain(classes.map(|class| format!(".{class}")))
    };
    Completions::Words {
        typed: typed.len() - head.len(),
        words,
    }
}

/// The `name` of a selector that ends with `[name=` or `[name="`.
fn compared_attribute(selector: &str) -> Option<&str> {
    let unquoted = selector.trim_end_matches(['\'', '"', '\\']);
    let (_, name) = unquoted.strip_suffix('=')?.rsplit_once('[')?;
    Some(name)
}

/// Words with no detail.
pub(super) fn plain(words: impl IntoIterator<Item = impl Into<String>>) -> Vec<Completion> {
    words
        .into_iter()
        .map(|word| Completion {
            word: word.into(),
            detail: String::new(),
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::compile_snippet;

    fn complete(before: &str) -> Completions {
        super::complete(before, &compile_snippet)
    }

    #[track_caller]
    fn check(before: &str, replaced: &str, offered: &str, not_offered: &str) {
        let Completions::Words { typed, words } = complete(before) else {
            panic!("asked for event ids");
        };
        assert_eq!(&before[before.len() - typed..], replaced);
        assert!(words.iter().any(|it| it.word == offered));
        assert!(words.iter().all(|it| it.word != not_offered));
    }

    #[test]
    fn offers_what_a_page_has() {
        check("needs pa", "pa", "pageTools", "play");
        check("play c", "c", "close", "after");
        check("play cut ", "", "after", "at");
        check("play status 500 ", "", "at", "after");
        check("expect pa", "pa", "page", "request");
        check("expect messages.all(pa", "pa", "page", "request");
        check("expect page.sh", "sh", "showsFailure", "page");
        check("expect requests[0].messages[0].r", "r", "role", "requests");
        check("click 'b' s", "s", "sends", "where");
        check("click 'b' sends ", "", "nothing", "onResolveAction");
        check("click 'b' sends where r", "r", "request", "it");
        check(
            "click 'b' sends where request.decision == '",
            "",
            "reject",
            "page",
        );
        check("click \"button:h", "h", "has-text", ".agent-tool-call");
    }

    #[test]
    fn offers_the_names_that_can_be_seen() {
        check(
            "let answer = messages[0]\nexpect an",
            "an",
            "answer",
            "event",
        );
        check(
            "let answer = messages[0]\nexpect answer.te",
            "te",
            "text",
            "answer",
        );
        check(
            "case 'a' { let inner = 1 }\nlet outer = d",
            "d",
            "dom",
            "inner",
        );
        check(
            "expect graph.all(node => timeline.any(n",
            "n",
            "node",
            "graph",
        );
        check("expect graph.all(node => node.n", "n", "nodeId", "node");
        check("expect messages.all(state.ti", "ti", "timeline", "len");
        check("after e", "e", "each", "expect");
        check("after each (ev", "ev", "eventClass", "timeline");
        check("after each (eventClass == 'to", "to", "tool.failed", "it");
        check("after each (true) {\nexpect ev", "ev", "event", "it");
        check("ev", "ev", "eventually", "events");
    }

    #[test]
    fn offers_what_an_element_has() {
        check(
            "expect dom('.agent-to",
            "agent-to",
            "agent-tool-call",
            "attr",
        );
        check("expect dom('a')[0].a", "a", "attr", "all");
        check("expect dom('a').map(a", "a", "attr", "actions");
        check("expect dom('a').map(attr('d", "d", "data-role", "dom");
        check(
            "expect dom('a').all(attr('data-tool-status') == 'f",
            "f",
            "failed",
            "text",
        );
    }

    #[test]
    fn offers_the_words_of_a_step() {
        check("user st", "st", "stops", "thinks");
        check("agent ", "", "thinks", "stops");
        check("tool 'a' r", "r", "returns", "says");
        check("event tool.pr", "tool.pr", "tool.progress", "says");
        check("event a.b {title: 'a', to", "to", "toolCallId", "tool.args");
        check(
            "agent calls 'a'\nscenario 's' {\nagent asks 'b'\ntool '",
            "",
            "b",
            "a",
        );
        check("user presses 'Shift+T", "T", "Tab", "says");
    }

    #[test]
    fn play_takes_the_id_of_an_event() {
        for before in ["play cut after 'e", "play status 500 at \"e"] {
            assert!(matches!(
                complete(before),
                Completions::EventIds { typed: 1 }
            ));
        }
    }

    #[test]
    fn offers_only_what_fits_and_replaces_only_the_word() {
        check("case 'a' { needs mcp, hy", "hy", "hydration", "timeline");
        check("expect ti", "ti", "events", "it");
        check("expect timeline.any(s", "s", "it", "events");
        check("expect messages[0].text.l", "l", "len", "where");
        check("expect runtime.status != 'f", "f", "failed", "len");
        check(
            "dom 'li.agent-to",
            "agent-to",
            "agent-tool-call",
            ".agent-tool-call",
        );
        check(
            "dom 'li [data-tool-status=\"f",
            "f",
            "failed",
            "data-tool-status",
        );
    }
}
