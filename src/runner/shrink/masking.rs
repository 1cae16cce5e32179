//! Hides the secrets in the pieces that are kept.

use std::collections::BTreeSet;

use crate::{
    diagnostic::Mask,
    protocol::{Cuttable, Selection},
    transport::redact,
};

/// So many pieces on each side of one that is kept are read with it, since a secret may be split over them.
const CONTEXT: usize = 300;
/// Repeated to any length, this has the shape of a provider key and of a credential.
const STAND_IN: &str = "sk-0n0tAr3a1K3yZq7";

/// The selected pieces, with asterisks for their secrets.
pub(super) fn masked(cuttable: &Cuttable, selection: &Selection, mask: &Mask) -> Selection {
    let mut context = BTreeSet::new();
    for &piece in &selection.pieces {
        let unseen = context.last().map_or(0, |last| last + 1);
        let end = cuttable.pieces.len().min(piece + CONTEXT + 1);
        context.extend(piece.saturating_sub(CONTEXT).max(unseen)..end);
    }
    let one_line = |piece| {
        let json = cuttable.json_of(piece, selection).unwrap_or("null");
        let lines: Vec<_> = json.split(['\r', '\n']).map(str::trim).collect();
        lines.join(" ")
    };
    let lines: Vec<_> = context.iter().copied().map(one_line).collect();
    let redacted = redact(&lines.join("\n"), mask);

    let mut masked = selection.clone();
    for ((piece, line), shown) in context.into_iter().zip(&lines).zip(redacted.lines()) {
        if line != shown && selection.pieces.binary_search(&piece).is_ok() {
            masked.edits.insert(piece, shown.into());
        }
    }
    masked
}

/// A masked selection, with a made-up key in place of each secret. That still shows a leak.
pub(super) fn with_stand_ins(masked: &Selection) -> Selection {
    let mut replaced = masked.clone();
    for json in replaced.edits.values_mut() {
        let mut run_length = 0;
        let replace = |character| {
            if character != '*' {
                run_length = 0;
                return character;
            }
            run_length += 1;
            STAND_IN.as_bytes()[(run_length - 1) % STAND_IN.len()].into()
        };
        *json = json.chars().map(replace).collect();
    }
    replaced
}
