//! What could be typed in a step of a scenario.

use super::{
    complete::{CURSOR, Completion, Completions, plain},
    string_value,
    words::STEPS,
};
use crate::{
    contract::{Keystroke, state},
    model::Class,
    spec::{
        grammar::Production,
        token::{Line, lines},
    },
};

/// `probe` is the spec up to the cursor, and ends with `line`. `None` if the cursor is at no word of a step.
pub(super) fn in_step(probe: &str, line: &Line) -> Option<Completions> {
    let texts: Vec<_> = line.tokens.iter().map(|token| token.text).collect();
    let (last, earlier) = texts.split_last()?;
    let is_in_string = line.last().kind == Production::open_string;
    let mut typed = last[usize::from(is_in_string)..].strip_suffix(CURSOR)?;
    let words = match *earlier {
        ["server"] => plain(["answers"]),
        [subject @ ("user" | "agent" | "connection")] => {
            let steps = STEPS.into_iter().filter(|step| step.0 == subject);
            let offer = |(_, verb, usage, _): (_, &str, &str, _)| Completion {
                word: match verb {
                    "starts" => "starts a chat",
                    "scrolls" => "scrolls up",
                    _ => verb,
                }
                .into(),
                detail: usage.into(),
            };
            steps.map(offer).collect()
        }
        ["tool"] | ["user", "approves" | "rejects"] if is_in_string => plain(called_tools(probe)),
        ["tool", _] => plain(["returns", "fails"]),
        ["user", "edits", _] => plain(["to"]),
        ["user", "presses"] if is_in_string => {
            typed = typed.rsplit('+').next()?;
            plain(Keystroke::names())
        }
        ["event", ..] if !earlier.contains(&"{") && !is_in_string => {
            typed = line.text["event".len()..]
                .trim_start()
                .strip_suffix(CURSOR)?;
            plain(
                Class::NAMES
                    .iter()
                    .copied()
                    .filter(|_| !typed.contains(' ')),
            )
        }
        ["event", .., "{" | ","] if line.depth == 1 => plain(state::EVENT.keys()),
        ["event", .., "status", ":"] if is_in_string => plain(state::STATUSES.iter().copied()),
        _ => return None,
    };
    Some(Completions::Words {
        typed: typed.len(),
        words,
    })
}

/// The names of the tools that the last scenario in the text calls.
fn called_tools(text: &str) -> indexmap::IndexSet<String> {
    let mut tools = indexmap::IndexSet::new();
    for line in lines(text) {
        match line.tokens[..] {
            [first, ..] if first.text == "scenario" => tools.clear(),
            [first, verb, name, ..]
                if first.text == "agent" && matches!(verb.text, "calls" | "asks") =>
            {
                tools.insert(string_value(name));
            }
            _ => {}
        }
    }
    tools
}
