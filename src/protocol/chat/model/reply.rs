//! What a model says in one response, in the same form for each API.

use crate::{
    model::TextKind,
    protocol::script::{Close, OutputEvent, Script, Shortfall},
};

/// A model that nobody stops goes on. After a response that is canceled, it says this word many times, and then the last.
pub(crate) const WORD_AFTER_STOP: &str = "Zunstopped ";
pub(crate) const LAST_WORD_AFTER_STOP: &str = "Zlastly.";
const DELTAS_AFTER_STOP: usize = 12;

/// Each number but a length is the place of an event.
pub(crate) struct Reply {
    /// No other reply has it.
    pub id: String,
    pub start: usize,
    /// Each ends before the next begins.
    pub items: Vec<Item>,
    pub finish: Finish,
    pub end: usize,
}

/// A text, some reasoning or a call.
pub(crate) struct Item {
    pub id: String,
    pub kind: ItemKind,
    pub start: usize,
    /// Of a call, these are its arguments.
    pub deltas: Vec<(usize, String)>,
    /// `None` if the response breaks off in it.
    pub end: Option<usize>,
}

#[derive(PartialEq)]
pub(crate) enum ItemKind {
    Text,
    Reasoning,
    /// With the name of its tool.
    Call(String),
}

#[derive(PartialEq)]
pub(crate) enum Finish {
    Stop,
    Calls,
    Length,
    Filter,
    /// With the reason.
    Error(String),
    /// The stream ends with no word of that.
    CutOff,
}

impl Reply {
    pub(crate) fn of_text(id: String, text: &str) -> Self {
        let mut reply = Self::empty(id, 0, 0);
        reply.add(ItemKind::Text, 0, vec![(0, text.into())]);
        reply.end_items();
        reply
    }

    /// `input_of` gives the arguments of the call with a number.
    pub(crate) fn of(
        script: &Script,
        number: usize,
        id: String,
        input_of: &dyn Fn(usize) -> String,
    ) -> Self {
        let response = &script.responses[number];
        let mut reply = Self::empty(id, response.events.start, response.last_place());
        let mut deltas_by_message = foldhash::HashMap::<_, Vec<_>>::default();
        for (place, output_event) in &response.output_events {
            if let OutputEvent::TextDelta(message, delta) = output_event {
                let deltas = deltas_by_message.entry(message).or_default();
                deltas.push((*place, delta.clone()));
            }
        }
        for (place, output_event) in &response.output_events {
            match output_event {
                OutputEvent::TextStart(message) => {
                    let kind = match script.messages[*message].kind {
                        TextKind::Reasoning => ItemKind::Reasoning,
                        _ => ItemKind::Text,
                    };
                    if let Some(deltas) = deltas_by_message.remove(message) {
                        reply.add(kind, *place, deltas);
                    }
                }
                OutputEvent::CallStart(call) => {
                    let kind = ItemKind::Call(script.calls[*call].name.clone());
                    reply.add(kind, *place, vec![(*place, input_of(*call))]);
                }
                _ => {}
            }
        }
        reply.close(&response.close, response.shortfall);
        reply
    }

    pub(crate) fn breaks_off(&self) -> bool {
        matches!(self.finish, Finish::Error(_) | Finish::CutOff)
    }

    /// All of its text.
    pub(crate) fn text(&self) -> String {
        let texts = self.items.iter().filter(|it| it.kind == ItemKind::Text);
        texts.map(Item::content).collect()
    }

    fn empty(id: String, start: usize, end: usize) -> Self {
        Self {
            id,
            start,
            items: Vec::new(),
            finish: Finish::Stop,
            end,
        }
    }

    /// A text that follows a text is its next paragraph. What a fixture interleaves is sent in turn.
    fn add(&mut self, kind: ItemKind, start: usize, mut deltas: Vec<(usize, String)>) {
        let earliest = self.items.last().map_or(self.start, Item::last_place);
        let start = start.max(earliest);
        for (place, _) in &mut deltas {
            *place = start.max(*place);
        }
        match self.items.last_mut() {
            Some(last) if last.kind == ItemKind::Text && kind == ItemKind::Text => {
                deltas[0].1.insert_str(0, "\n\n");
                return last.deltas.append(&mut deltas);
            }
            Some(last) => last.end = Some(start),
            None => {}
        }
        let id = format!("{}_{}", self.id, self.items.len());
        self.items.push(Item {
            id,
            kind,
            start,
            deltas,
            end: None,
        });
    }

    fn close(&mut self, close: &Close, shortfall: Option<Shortfall>) {
        let has_calls = self
            .items
            .iter()
            .any(|it| matches!(it.kind, ItemKind::Call(_)));
        self.finish = match (close, shortfall) {
            (Close::Failed(reason), _) => Finish::Error(reason.clone()),
            (Close::CutOff, _) => Finish::CutOff,
            (_, Some(Shortfall::Length)) => Finish::Length,
            (_, Some(Shortfall::Filter)) => Finish::Filter,
            _ if has_calls => Finish::Calls,
            _ => Finish::Stop,
        };
        if matches!(close, Close::Canceled) && !has_calls {
            let mut deltas = vec![(self.end, WORD_AFTER_STOP.into()); DELTAS_AFTER_STOP];
            deltas.push((self.end, LAST_WORD_AFTER_STOP.into()));
            self.add(ItemKind::Text, self.end, deltas);
        }
        if !self.breaks_off() {
            self.end_items();
        }
    }

    fn end_items(&mut self) {
        if let Some(last) = self.items.last_mut() {
            last.end = Some(self.end);
        }
    }
}

impl Item {
    pub(crate) fn content(&self) -> String {
        self.deltas.iter().map(|(_, it)| it.as_str()).collect()
    }

    fn last_place(&self) -> usize {
        self.deltas.last().map_or(self.start, |(place, _)| *place)
    }
}
