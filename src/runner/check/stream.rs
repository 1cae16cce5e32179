//! The first stages, which are the same for every command and target: read, validate, fold.

use std::{cell::OnceCell, path::Path, sync::Arc};

use crate::{
    contract::Play,
    diagnostic::Mask,
    finding::{Category, Finding, Flaw, Rule},
    fixture::{Delivery, Fixture, Point},
    json::{RawJson, SharedJson},
    model::{Body, Ending, Event, Role},
    projection::Projector,
    protocol::{self, Capture, Cuttable, Decoded, InputFormat, lime::EventReader},
    rules::{Validated, validate},
    runner::work::job::Job,
    secret::Harmless,
    spec::{Scenario, literal},
    target::{Input, Session, Target},
    text::{Source, count, nearest, quote},
    transport::live::{Chat, Exchange, Opening},
};

/// A fixture that has been read, with the files that it came from.
pub(crate) struct Loaded {
    pub sources: Vec<Arc<Source>>,
    pub fixture: Fixture,
    /// Which conversation of its files it is, from 1, if they hold several.
    pub number: Option<usize>,
    /// What was wrong with its bytes, its JSON and its records.
    findings: Vec<Finding>,
    /// Its findings are given from the end of the file, so that a cause comes before its effects.
    is_newest_first: bool,
}

/// The conversations that some files hold, before they are decoded. Only a HAR can hold several.
pub(crate) struct Conversations {
    files: Vec<Arc<Source>>,
    /// There is at least one.
    captures: Vec<(ConversationName, Capture)>,
}

/// What tells a conversation from the others in its files.
struct ConversationName {
    /// The id of its fixture.
    id: String,
    number: Option<usize>,
}

/// A fixture that has been validated and folded, ready to be checked on any target.
pub(crate) struct Stream<'f> {
    pub sources: &'f [Arc<Source>],
    pub fixture: &'f Fixture,
    pub delivery: Delivery<'f>,
    /// The reference's fold of the whole stream.
    pub end: Projector<'f>,
    pub mask: Mask,
    /// Which conversation of its files it is, from 1, if they hold several.
    pub number: Option<usize>,
    /// What the spec adds to the props of the view.
    pub props: serde_json::Map<String, serde_json::Value>,
    by_id: OnceCell<foldhash::HashMap<&'f str, &'f Event>>,
}

impl Conversations {
    pub(crate) fn in_parts(parts: Vec<Decoded>) -> Self {
        let files: Vec<_> = parts.iter().map(|part| part.source.clone()).collect();
        let captures = Capture::all_in(parts);
        let stem = files
            .first()
            .and_then(|file| Path::new(&file.name).file_stem());
        let stem = stem.unwrap_or_default().to_string_lossy();
        // Ids of threads change with each recording, and a baseline should outlive that.
        let is_alone = captures.len() == 1;
        let name = |number| {
            if is_alone {
                ConversationName {
                    id: stem.to_string(),
                    number: None,
                }
            } else {
                ConversationName {
                    id: format!("{stem}#{number}"),
                    number: Some(number),
                }
            }
        };
        let captures = (1..).map(name).zip(captures).collect();
        Self { files, captures }
    }

    /// The one conversation of a HAR that is in no file, such as that of a live run.
    /// Its findings show plain frames, under the HAR's name.
    fn in_unsaved_har(har: &Arc<Source>) -> Self {
        let name = ConversationName {
            id: har.name.clone(),
            number: None,
        };
        Self {
            files: vec![har.clone()],
            captures: vec![(name, Capture::of_unsaved_har(har))],
        }
    }

    /// Keeps the conversation that has this number, or this id of a thread or chat.
    pub(crate) fn choose(mut self, choice: Option<&str>) -> Result<Self, Box<Finding>> {
        let Some(choice) = choice else {
            return Ok(self);
        };
        let by_number = (1..=self.captures.len()).position(|number| number.to_string() == choice);
        let mut threads = self.captures.iter().map(|(_, it)| it.thread.as_deref());
        match by_number.or_else(|| threads.position(|thread| thread == Some(choice))) {
            Some(index) => self.captures = vec![self.captures.swap_remove(index)],
            None => return Err(self.ask_which(&format!("has no conversation `{choice}`"))),
        }
        Ok(self)
    }

    /// For a command that works on one conversation.
    fn load_only(self, format: Option<InputFormat>) -> Result<Loaded, Box<Finding>> {
        if self.captures.len() > 1 {
            let several = count(self.captures.len(), "conversation");
            return Err(self.ask_which(&format!("holds {several}")));
        }
        Ok(self.load(format).remove(0))
    }

    pub(crate) fn load(self, format: Option<InputFormat>) -> Vec<Loaded> {
        let load = |(name, capture)| Loaded::of_capture(&self.files, &name, capture, format);
        self.captures.into_iter().map(load).collect()
    }

    /// As [`Self::load`], and with the pieces that each conversation's files can be cut into.
    pub(crate) fn load_to_cut(
        self,
        format: Option<InputFormat>,
    ) -> impl Iterator<Item = (Cuttable, Loaded)> {
        self.captures.into_iter().map(move |(name, capture)| {
            let cuttable = Cuttable::of(&capture, &self.files[0].name);
            let loaded = Loaded::of_capture(&self.files, &name, capture, format);
            (cuttable, loaded)
        })
    }

    fn ask_which(&self, problem: &str) -> Box<Finding> {
        let file = &self.files[0].name;
        let mut help = "Name one by its number:".to_owned();
        for (number, (_, capture)) in (1..).zip(&self.captures) {
            help += &format!("\n`{file}#{number}`");
            if let Some(thread) = &capture.thread {
                help += &format!(" is {}", quote(thread));
            }
        }
        Box::new(Finding::error(Rule::UnreadableFile, format!("`{file}` {problem}")).help(help))
    }
}

impl Loaded {
    /// Reads the consecutive parts of one conversation. Of several in a HAR, this is the first.
    pub(crate) fn read(parts: Vec<Decoded>, format: Option<InputFormat>) -> Self {
        Conversations::in_parts(parts).load(format).remove(0)
    }

    /// Reads the conversation of a job. It is an error if its files hold several and it names none.
    pub(crate) fn of_job(job: &Job, format: Option<InputFormat>) -> Result<Self, Box<Finding>> {
        match job.scenario() {
            Some(scenario) => Ok(Self::of_scenario(scenario, job.spec_sources())),
            None => Conversations::in_parts(job.read()?)
                .choose(job.conversation())?
                .load_only(format),
        }
    }

    fn of_capture(
        files: &[Arc<Source>],
        name: &ConversationName,
        capture: Capture,
        format: Option<InputFormat>,
    ) -> Self {
        let sources = [files, &capture.sources].concat();
        let is_newest_first = capture.is_newest_first;
        let mut findings = Vec::new();
        let fixture = protocol::read_capture(&name.id, capture, format, &mut findings);
        Self {
            sources,
            fixture,
            number: name.number,
            findings,
            is_newest_first,
        }
    }

    /// Reads the events of a scenario. Every place in one is its step, in the `sources` of its spec.
    pub(crate) fn of_scenario(scenario: &Scenario, sources: &[Arc<Source>]) -> Self {
        let mut fixture = Fixture::new(&scenario.name);
        fixture.scenario = Some(scenario.number);
        let mut findings = Vec::new();
        let mut reader = EventReader::default();
        for event in &scenario.events {
            let json = RawJson::parse_deeper(&event.json).expect("a step gives JSON");
            let record = SharedJson::standing_for(json, event.span);
            let event = reader.read(&record, &mut fixture, &mut findings);
            fixture.conversation.events.extend(event);
        }
        Self {
            sources: sources.to_vec(),
            fixture,
            number: None,
            findings,
            is_newest_first: false,
        }
    }

    /// Reads what a live endpoint said.
    pub(crate) fn of_exchange(
        chat: &Chat,
        exchange: &Exchange,
        format: Option<InputFormat>,
    ) -> Self {
        let har = Source::new(chat.endpoint.name(), exchange.har());
        let mut loaded = Conversations::in_unsaved_har(&har).load(format).remove(0);
        let fixture = &mut loaded.fixture;
        let sent = chat.endpoint.sent();
        fixture.sent.fields.extend(sent.fields);
        fixture.sent.given = sent.given;
        // A first request that was refused is in no response's record, but the refusal may quote it.
        if let (Opening::Body(body), 0) = (&chat.opening, exchange.responses()) {
            let source = Source::new("request", body.to_string());
            let body = RawJson::parse(&source.text).map(|it| SharedJson::new(&source, it));
            fixture.sent.bodies.extend(body);
        }
        fixture.id = match fixture.events() {
            [] => "live".into(),
            _ => fixture.protocol.name().into(),
        };
        loaded.findings.extend(failed_turn(fixture.events()));
        if let Some(failure) = &exchange.failure {
            loaded.fixture.is_broken = true;
            loaded.findings.push(Finding::clone(failure));
        }
        loaded
    }

    /// Gives the stream, and all that is wrong with it in the order of its places.
    pub(crate) fn validate(&self, harmless: &Harmless) -> (Stream<'_>, Vec<Finding>) {
        let mut findings = self.findings.clone();
        let Validated { delivery, secrets } = validate(&self.fixture, harmless, &mut findings);
        let mut end = Projector::of(&delivery.cut(Point::End));
        if !self.fixture.is_broken {
            findings.append(&mut end.findings);
        }
        findings.sort_by_cached_key(|finding| self.place_of(finding));
        if self.is_newest_first {
            findings.reverse();
        }
        let stream = Stream {
            sources: &self.sources,
            fixture: &self.fixture,
            delivery,
            end,
            mask: Mask::new(&secrets),
            number: self.number,
            props: serde_json::Map::new(),
            by_id: OnceCell::new(),
        };
        (stream, findings)
    }

    /// The number of the part that a finding is in, and its offset there.
    fn place_of(&self, finding: &Finding) -> Option<(usize, usize)> {
        let span = finding.labels.first()?.span;
        let find = |span| {
            let mut parts = self.sources.iter().enumerate();
            parts.find_map(|(number, source)| Some((number, source.range_of(span)?)))
        };
        let (number, range) = find(span)?;
        let in_file = self.sources[number].encoded_span(range.clone());
        let (number, range) = in_file
            .and_then(|(span, _)| find(span))
            .unwrap_or((number, range));
        Some((number, range.start))
    }
}

/// A live turn that fails is a valid stream. But if it brought nothing else, nothing has been checked.
fn failed_turn(events: &[Event]) -> Option<Finding> {
    let failed = events
        .iter()
        .rfind(|it| it.ending() == Some(Ending::Failed))?;
    let finding = if events.iter().any(is_agent_output) {
        Finding::warning(Rule::RequestRefused, "the agent's turn ends in an error")
    } else {
        Finding::error(
            Rule::RequestRefused,
            "the agent's turn ends in an error, with no answer before it",
        )
    };
    let help = "Look at the server's log. It may lack a model, or a key for one.";
    Some(finding.blame(failed, "here").help(help.to_owned()))
}

fn is_agent_output(event: &Event) -> bool {
    let has_content = match &event.body {
        Body::Text(change) => change.has_words(),
        Body::Call(_) => true,
        _ => false,
    };
    has_content && !event.is_from_request() && *event.scope.speaker() == Role::Assistant
}

impl<'f> Stream<'f> {
    /// Its first file, as a command line would name this conversation.
    pub(crate) fn name(&self) -> String {
        let file = self.sources.first().map_or("", |source| &source.name);
        match self.number.or(self.fixture.scenario) {
            Some(number) => format!("{file}#{number}"),
            None => file.into(),
        }
    }

    /// Every point at which the state can be looked at, in order.
    pub(crate) fn points(&self) -> impl Iterator<Item = Point> + use<> {
        self.delivery.points().chain([Point::End])
    }

    /// The applied event with this id.
    pub(crate) fn event(&self, id: &str) -> Option<&'f Event> {
        let index = || {
            self.delivery
                .applied
                .iter()
                .map(|event| (event.id.as_str(), event))
                .collect()
        };
        self.by_id.get_or_init(index).get(id).copied()
    }

    /// Opens a session of the target on this stream. The error is a target that will not start.
    pub(crate) fn open<'s>(
        &'s self,
        target: &'s dyn Target,
        findings: &[Finding],
    ) -> Result<Box<dyn Session + 's>, Box<Finding>> {
        self.open_to_play(target, findings, &[])
    }

    /// As [`Self::open`], with a spec's `play` statements.
    pub(crate) fn open_to_play<'s>(
        &'s self,
        target: &'s dyn Target,
        findings: &[Finding],
        plays: &'s [Play],
    ) -> Result<Box<dyn Session + 's>, Box<Finding>> {
        let was_found = |rule: Rule| findings.iter().any(|finding| finding.rule == rule);
        // Lime's verifier is stricter than auic: it takes a repeat for a new event, and lets nothing close after a turn.
        let has_lime_order = self.fixture.has_lime_order() && !was_found(Rule::EventRedelivered);
        let left_work_open = findings.iter().any(|it| it.rule.is_open_at_turn_end());
        let is_waived = |&rule: &Rule| {
            let may_close_late = left_work_open && rule == Rule::ExecutionAfterTurnTerminal;
            rule.category() == Some(Category::Sequence)
                && (!has_lime_order || was_found(rule) || may_close_late)
        };
        let waived: Vec<_> = Rule::ALL.iter().copied().filter(is_waived).collect();
        target.open(Input {
            fixture: self.fixture,
            delivery: &self.delivery,
            end: &self.end,
            waived,
            plays,
            props: &self.props,
        })
    }

    /// Says after which event it was found, and blames that event if the finding blames no other.
    pub(crate) fn place_at(&self, point: Point, mut finding: Finding) -> Finding {
        if point != Point::End
            && let Some(event) = self.delivery.event_at(point)
        {
            // In a scenario, the place of an assertion says when it looks.
            if self.fixture.scenario.is_none() {
                finding.message = format!("after {}: {}", quote(&event.id), finding.message);
            }
            finding.after = Some(event.id.as_str().into());
            finding.event.get_or_insert_with(|| event.id.to_string());
        }
        self.point_at_event(finding)
    }

    /// Points at the event that a finding about the state or DOM names, if there is such an event.
    pub(crate) fn point_at_event(&self, finding: Finding) -> Finding {
        match finding.event.as_deref().and_then(|id| self.event(id)) {
            Some(event) if self.fixture.scenario.is_some() => {
                finding.at(event.span(), "from this step")
            }
            Some(event) => finding.at(
                event.span(),
                format!("from {}, event {}", event.word(), quote(&event.id)),
            ),
            None => Finding {
                event: None,
                ..finding
            },
        }
    }

    /// For a spec or a flag that names an event which is not there.
    pub(crate) fn unknown_event(&self, id: &str) -> Finding {
        let ids = self.delivery.applied.iter().map(|event| event.id.as_str());
        let meant = nearest(id, ids).map(|id| self.mask.apply(id));
        let finding = Finding::error(
            Rule::UnknownEvent,
            format!("the stream has no event {}", quote(id)),
        )
        .with_flaws([Flaw::at(id)]);
        Finding {
            fix: meant.as_deref().map(literal),
            ..finding.suggest(meant.as_deref())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Diagnostic;

    #[test]
    fn a_har_that_is_in_no_file_shows_plain_frames() {
        let har = serde_json::json!({"log": {"entries": [{"response": {
            "status": 200,
            "headers": [{"name": "Content-Type", "value": "text/plain"}],
            "content": {"text": "data: {\"type\":\"start\"}\n\ndata: {\"ty"},
            "_error": "connection reset",
        }}]}});
        let har = Source::new("http://localhost/chat", har.to_string());
        let loaded = Conversations::in_unsaved_har(&har).load_only(None).unwrap();
        let (stream, findings) = loaded.validate(&Harmless::default());
        let shown: Vec<_> = Diagnostic::of_all(&findings, stream.sources, &stream.mask)
            .iter()
            .map(|it| format!("{}: {}", it.excerpts[0].file, it.excerpts[0].text))
            .collect();
        assert_eq!(
            shown,
            [
                "http://localhost/chat (headers 1): content-type: text/plain\n",
                "http://localhost/chat (response 1): data: {\"type\":\"start\"}\n",
            ]
        );
    }
}
