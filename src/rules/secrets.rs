//! Looks for secrets in events, and in the text that their deltas add up to.

use std::{collections::BTreeMap, ops::Range};

use aho_corasick::AhoCorasick;

use super::{
    leaks::{Leak, Search},
    streamed::{PiecedKind, PiecedText, StreamedTexts},
};
use crate::{
    finding::{Finding, Flaw, Rule, Severity},
    fixture::{Sent, UnmappedRecord},
    json::RawJson,
    model::Event,
    secret::{Certainty, Credentials, Guess, Harmless, Piece, Secrets, fingerprint},
    text::{Span, clip, range_within},
};

const LABEL: &str = "masked here, but not in the stream";
/// How much of the text before a half-streamed secret tells it from a word that starts alike.
const CONTEXT: usize = 12;
/// A half-streamed secret that is longer is known by itself.
const LONGEST_ENDING: usize = 64;

/// The search of one fixture.
pub(crate) struct SecretScan<'h> {
    pub secrets: Secrets,
    search: Search<'h>,
    /// The values that have had a finding, each with its highest certainty.
    reported: foldhash::HashMap<String, Certainty>,
    /// The values that have had a finding in each event, by where it stands.
    reported_at: foldhash::HashMap<(Span, String), Certainty>,
    /// One record may have become several events, and is searched once.
    last_record: Option<Span>,
    /// What the user sent, and so cannot be leaked to them.
    own: foldhash::HashSet<String>,
    /// The bodies of the requests, from which events may be made too.
    requests: Vec<Span>,
    /// By the place of their event, the assignments that wait to be judged in the joined text.
    at_edges: BTreeMap<Span, Vec<Occurrence<'h>>>,
}

/// A leak in one string of an event.
struct Occurrence<'e> {
    event: &'e Event,
    leak: Leak,
    span: Span,
}

impl<'h> SecretScan<'h> {
    /// A search that masks the user's own secrets, and does not report them.
    pub(crate) fn knowing(sent: &Sent, harmless: &'h Harmless) -> Self {
        let mut credentials = Credentials::among(&sent.fields, &sent.cookies);
        for value in &sent.given {
            credentials.add_given(value);
        }
        let mut scan = Self {
            own: credentials
                .secrets
                .union(&credentials.private_values)
                .cloned()
                .collect(),
            secrets: Secrets {
                values: credentials.secrets,
                private_values: credentials.private_values,
                harmless: harmless.clone(),
                ..Secrets::default()
            },
            search: Search::new(harmless),
            reported: foldhash::HashMap::default(),
            reported_at: foldhash::HashMap::default(),
            last_record: None,
            requests: Vec::new(),
            at_edges: BTreeMap::new(),
        };
        for (number, body) in sent.bodies.iter().enumerate() {
            scan.requests.push(body.span());
            let echoes = if number == 0 {
                Vec::new()
            } else {
                echoes_in(body.json())
            };
            for (leak, part) in scan.search.in_record(body.json()) {
                let holds_it = |echo: &RawJson| range_within(echo.text(), part.text()).is_some();
                if !echoes.iter().any(holds_it) {
                    scan.own.insert(leak.value.clone());
                }
                scan.mask(&leak);
            }
        }
        scan
    }

    pub(crate) fn event(&mut self, event: &'h Event, findings: &mut Vec<Finding>) {
        let record = event.origin();
        if self.last_record.replace(record.span()) == Some(record.span()) {
            return;
        }
        for (leak, part) in self.search.in_record(record.json()) {
            let waits = is_at_edge_of_delta(&leak, part, event);
            let span = record.span_of(part);
            let occurrence = Occurrence { event, leak, span };
            if waits {
                self.at_edges
                    .entry(event.span())
                    .or_default()
                    .push(occurrence);
            } else {
                self.report(&occurrence, findings);
            }
        }
    }

    /// Reports what has waited for a joined text in vain, since its delta was the only one.
    pub(crate) fn lone_deltas(&mut self, findings: &mut Vec<Finding>) {
        for occurrence in std::mem::take(&mut self.at_edges).values().flatten() {
            self.report(occurrence, findings);
        }
    }

    fn report(
        &mut self,
        Occurrence { event, leak, span }: &Occurrence,
        findings: &mut Vec<Finding>,
    ) {
        self.mask(leak);
        let is_sent = self.requests.iter().any(|it| it.contains(*span));
        if !is_sent && self.is_news_at(event, leak) {
            let finding = finding_of(leak, &event.word()).of_event(&event.id);
            findings.push(finding.at(*span, LABEL));
        }
    }

    /// A record that became no event. It often repeats one that did, so only new values are reported.
    pub(crate) fn record(&mut self, record: &UnmappedRecord, findings: &mut Vec<Finding>) {
        for (leak, part) in self.search.in_record(record.json.json()) {
            self.mask(&leak);
            if !self.own.contains(&leak.value)
                && raise(&mut self.reported, leak.value.clone(), leak.certainty)
            {
                let holder = match record.name.as_str() {
                    "" => "the event".into(),
                    name => format!("`{}`", clip(name, 80)),
                };
                findings.push(finding_of(&leak, &holder).at(record.json.span_of(part), LABEL));
            }
        }
    }

    /// Notes the secrets in something that is not judged, so that they are masked.
    pub(crate) fn remember(&mut self, json: RawJson) {
        for (leak, _) in self.search.in_record(json) {
            self.mask(&leak);
        }
    }

    pub(crate) fn joined_text(&mut self, joined: &PiecedText, findings: &mut Vec<Finding>) {
        let PiecedText { text, pieces, .. } = joined;
        if !self.at_edges.is_empty() && joined.kind != PiecedKind::Chunks {
            for piece in pieces {
                self.at_edges.remove(&piece.event.span());
            }
        }
        let leaks = if joined.kind == PiecedKind::Arguments {
            self.search.in_broken_json(text)
        } else {
            self.search.in_string(text)
        };
        for leak in leaks {
            let holders = joined.pieces_over(&leak.range);
            self.mask(&leak);
            self.mask(&Leak {
                value: with_escapes(&leak.value, &text[leak.range.clone()]),
                ..leak.clone()
            });
            for position in holders.clone() {
                self.mask_piece(joined, position, &leak.range);
            }
            let (first, last) = (pieces[*holders.start()].event, pieces[*holders.end()].event);
            if std::ptr::eq(first, last) {
                let (event, span) = (last, last.span());
                self.report(&Occurrence { event, leak, span }, findings);
            } else if self.is_news_at(last, &leak) {
                let holder = format!("joined across deltas, {}", last.word());
                let finding = finding_of(&leak, &holder).blame(last, "it ends here");
                findings.push(finding.at(first.span(), "it starts here"));
            }
        }
    }

    /// Deltas may repeat a known secret with nothing around it to tell that it is one.
    pub(crate) fn mask_repeats(&mut self, texts: &StreamedTexts) {
        if self.secrets.values.is_empty() {
            return;
        }
        // With too many for a search, the mask hides everything.
        let Ok(known) = AhoCorasick::new(&self.secrets.values) else {
            return;
        };
        for joined in texts.joined() {
            for found in known.find_overlapping_iter(&joined.text) {
                let holders = joined.pieces_over(&found.range());
                if holders.start() != holders.end() {
                    for position in holders {
                        self.mask_piece(&joined, position, &found.range());
                    }
                }
            }
        }
    }

    fn mask(&mut self, leak: &Leak) {
        let value = leak.value.clone();
        match leak.certainty {
            Certainty::Sure => self.secrets.values.insert(value),
            Certainty::Guess => self.secrets.guesses.insert(Guess {
                value,
                lead: leak.lead.clone(),
                stands_alone: leak.rule == Rule::SecretByName,
            }),
        };
    }

    /// Notes one delta of a secret, and how the text ends once that delta has come.
    fn mask_piece(&mut self, joined: &PiecedText, position: usize, secret: &Range<usize>) {
        let PiecedText { text, pieces, .. } = joined;
        let start = pieces[position].offset;
        let end = pieces
            .get(position + 1)
            .map_or(text.len(), |next| next.offset);
        self.secrets.pieces.push(Piece {
            event: pieces[position].event.id.to_string(),
            text: text[start..end].into(),
            hidden: secret.start.max(start) - start..secret.end.min(end) - start,
        });
        let streamed = end - secret.start;
        if end < secret.end && streamed <= LONGEST_ENDING {
            let from = text.floor_char_boundary(secret.start.saturating_sub(CONTEXT));
            self.secrets
                .endings
                .push((text[from..end].into(), streamed));
        }
    }

    /// A server may copy a value several times within one event. In any other event it is a leak of its own.
    fn is_news_at(&mut self, event: &Event, leak: &Leak) -> bool {
        if self.own.contains(&leak.value) {
            return false;
        }
        raise(&mut self.reported, leak.value.clone(), leak.certainty);
        raise(
            &mut self.reported_at,
            (event.origin().span(), leak.value.clone()),
            leak.certainty,
        )
    }
}

/// A value as JSON text holds it: as it is `written`, if that is all of the value and no more, or else with the usual escapes.
fn with_escapes(value: &str, written: &str) -> String {
    if serde_json::from_str::<String>(&format!("\"{written}\"")).is_ok_and(|it| it == value) {
        return written.into();
    }
    let quoted = serde_json::Value::from(value).to_string();
    quoted[1..quoted.len() - 1].into()
}

/// Whether an assignment touches either end of its delta, where it may be cut: `Token=…` may be the end of `nextPageToken=…`.
fn is_at_edge_of_delta(leak: &Leak, part: RawJson, event: &Event) -> bool {
    let Some(delta) = event.piece().map(crate::model::Piece::as_str) else {
        return false;
    };
    if leak.rule != Rule::SecretInAssignment || part.as_str().as_deref() != Some(delta) {
        return false;
    }
    let before_value = delta.get(..leak.range.start).unwrap_or_default();
    let name_and_sign = before_value.trim_end_matches(|c: char| !c.is_alphanumeric());
    leak.range.end == delta.len() || !name_and_sign.contains(char::is_whitespace)
}

/// Gives whether the key is new, or has only been guessed at so far.
fn raise<Key: Eq + std::hash::Hash>(
    known: &mut foldhash::HashMap<Key, Certainty>,
    key: Key,
    certainty: Certainty,
) -> bool {
    let is_news = known.get(&key).is_none_or(|earlier| *earlier < certainty);
    if is_news {
        known.insert(key, certainty);
    }
    is_news
}

/// The parts of a later request that only hand back what the agent sent.
fn echoes_in(request: RawJson<'_>) -> Vec<RawJson<'_>> {
    let is_the_agents = |message: &RawJson| message.string("role").as_deref() != Some("user");
    let messages = request.list("messages").chain(request.get("message"));
    let messages = messages.filter(is_the_agents);
    messages.chain(request.get("state")).collect()
}

fn finding_of(leak: &Leak, holder: &str) -> Finding {
    let severity = match leak.certainty {
        Certainty::Sure => Severity::Error,
        Certainty::Guess => Severity::Warning,
    };
    let message = format!("{holder} seems to carry {}", leak.what);
    Finding::new(severity, leak.rule, message)
        .with_flaws([Flaw::new("", fingerprint(&leak.value, &leak.word))])
}

#[cfg(test)]
mod tests {
    use crate::rules::check;

    const FIRST_HALF: &str = r#"model.delta "detail": "the key ghp_walrus44""#;
    const SECOND_HALF: &str = r#"model.delta "detail": "71otter99120""#;

    #[test]
    fn an_assignment_that_a_delta_cuts_is_judged_whole() {
        let delta = |text| format!(r#"model.delta "detail": "{text}""#);
        let end = delta("Token=Zq7Kp93xwLm2Vb8n");
        check(&[&delta("see ?nextPage"), &end], &[]);
        check(
            &[&delta("see ?access"), &end],
            &["secret_in_assignment at e2"],
        );
        check(&[&end], &["secret_in_assignment at e1"]);
        check(&[&end, &delta("T4yR6c.")], &["secret_in_assignment at e2"]);
    }

    #[test]
    fn deltas_are_joined_as_the_reader_will_see_them() {
        let (earlier, later) = (
            r#"turn.started "turnId": "a""#,
            r#"turn.started "turnId": "b""#,
        );
        let straggler = r#"run.status "turnId": "a""#;
        check(
            &[earlier, later, FIRST_HALF, straggler, SECOND_HALF],
            &["secret_by_shape at e5"],
        );
        check(&[earlier, FIRST_HALF, later, SECOND_HALF], &[]);
        check(&[FIRST_HALF, "model.completed", SECOND_HALF], &[]);
    }

    #[test]
    fn deltas_count_although_a_final_text_replaces_them() {
        let clean = r#"model.completed "detail": "the key is hidden""#;
        check(
            &[FIRST_HALF, SECOND_HALF, clean],
            &["secret_by_shape at e2"],
        );
    }

    #[test]
    fn a_key_that_comes_again_is_another_leak() {
        let whole = r#"run.status "detail": "ghp_walrus4471otter99120""#;
        check(
            &[whole, FIRST_HALF, SECOND_HALF],
            &["secret_by_shape at e1", "secret_by_shape at e3"],
        );
        let in_one_delta = whole.replace("run.status", "model.delta");
        check(
            &[&in_one_delta, r#"model.delta "detail": " ok""#],
            &["secret_by_shape at e1"],
        );
    }

    #[test]
    fn output_and_batches_are_joined_too() {
        let output = |half: &str| half.replace("model.delta", "shell.delta");
        check(
            &[&output(FIRST_HALF), &output(SECOND_HALF)],
            &["secret_by_shape at e2"],
        );
        let batch = r#"model.delta "payload": {"chunks": ["ghp_walrus44", "71otter99120"]}"#;
        check(&[batch], &["secret_by_shape at e1"]);
    }

    #[test]
    fn the_output_of_each_command_is_joined() {
        let start = |id| format!(r#"command.started "payload": {{"commandId": "{id}"}}"#);
        let output = |id, text| {
            format!(
                r#"command.output "payload": {{"commandId": "{id}", "delta": "{text}", "outputRef": "o"}}"#
            )
        };
        let (a, b, half) = (start("a"), start("b"), output("a", "ghp_walrus44"));
        check(
            &[&a, &b, &half, &output("a", "71otter99120")],
            &["secret_by_shape at e4"],
        );
        check(&[&a, &b, &half, &output("b", "71otter99120")], &[]);
    }

    #[test]
    fn chunks_do_not_stand_in_for_their_delta() {
        let batch = r#"model.delta "payload": {"delta": "API_TOKEN=Zq7Kp93xwLm2Vb8n", "chunks": ["a", "b"]}"#;
        check(&[batch], &["secret_in_assignment at e1"]);
    }
}
