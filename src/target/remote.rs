//! A session with a child process.

use std::cell::{OnceCell, RefCell};

use serde::Deserialize;
use serde_json::json;

use super::{Input, Session, adapter::Adapter, client, laws};
use crate::{
    finding::{Finding, Rule},
    fixture::Point,
    json::Value,
    model::Event,
    protocol::lime::{self, FIXTURE_SCHEMA},
    view::{Call, Dom, Fault, Frame, NodeId},
};

pub(super) struct Remote<'r, 'i> {
    adapter: RefCell<&'r mut Adapter>,
    input: Input<'i>,
    findings: RefCell<Vec<Finding>>,
    has_rendered: std::cell::Cell<bool>,
}

#[derive(Deserialize)]
struct Replayed {
    state: serde_json::Map<String, serde_json::Value>,
    #[serde(default)]
    issues: Vec<serde_json::Value>,
}

#[derive(Deserialize)]
struct Clicked {
    calls: Vec<Vec<Call>>,
    html: String,
    state: serde_json::Value,
}

impl<'r, 'i> Remote<'r, 'i> {
    pub(super) fn new(adapter: &'r mut Adapter, input: Input<'i>) -> Self {
        Self {
            adapter: RefCell::new(adapter),
            input,
            findings: RefCell::default(),
            has_rendered: false.into(),
        }
    }

    /// The fixture as it stood at a point: the events that had arrived, and the snapshots that had been used.
    fn replay_to(&self, point: Point) -> Result<Replayed, Fault> {
        let Input {
            fixture, delivery, ..
        } = self.input;
        let arrived = match point {
            Point::Arrival(step) => delivery.arrivals[step].arrived as usize,
            Point::End => fixture.events().len(),
            Point::Recovered(_) => 0,
        };
        if arrived == 0 {
            return self.replay(delivery.cut(point).events, "");
        }
        let events = &fixture.events()[..arrived];
        let last = fixture.last.as_ref().filter(|_| {
            point == Point::End
                || events
                    .iter()
                    .any(|event| matches!(event.body, crate::model::Body::Repair))
        });
        let models = [
            ("initialReadModel", fixture.initial.as_ref()),
            ("finalReadModel", last),
        ];
        let models: String = models
            .iter()
            .filter_map(|(key, model)| {
                Some(format!(
                    r#","{key}":{}"#,
                    model.as_ref()?.json.json().text()
                ))
            })
            .collect();
        self.replay(events, &models)
    }

    fn replay<'e>(
        &self,
        events: impl IntoIterator<Item = &'e Event>,
        more: &str,
    ) -> Result<Replayed, Fault> {
        let Input {
            fixture,
            end,
            waived,
            ..
        } = self.input;
        let diagnostics: Vec<_> = waived.iter().map(|rule| rule.name()).collect();
        let expected =
            json!({"status": end.state().string("runtime.status"), "diagnostics": diagnostics});
        let (id, title) = (
            json!(fixture.id),
            json!(fixture.title.as_ref().unwrap_or(&fixture.id)),
        );
        let head = format!(
            r#""schemaVersion":"{FIXTURE_SCHEMA}","id":{id},"title":{title},"expected":{expected}"#
        );
        let fields = format!(r#","fixture":{{{head},"events":{}{more}}}"#, list(events));
        self.adapter
            .borrow_mut()
            .ask("replay", &fields, Rule::ReplayFailed)
    }

    fn feed<'e>(&self, events: impl IntoIterator<Item = &'e Event>) -> Result<Replayed, Fault> {
        self.adapter.borrow_mut().ask(
            "feed",
            &format!(r#","events":{}"#, list(events)),
            Rule::ReplayFailed,
        )
    }
}

impl Session for Remote<'_, '_> {
    fn show(
        &mut self,
        point: Point,
        look: &mut dyn FnMut(&dyn Frame) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let Replayed { state, issues } = self.replay_to(point)?;
        let state = state.into();
        self.findings.get_mut().extend(laws::shape(&state));
        self.findings.get_mut().extend(
            issues
                .iter()
                .filter(|_| point == Point::End)
                .map(laws::package_issue),
        );
        look(&RemoteFrame {
            remote: self,
            point,
            state,
            events: OnceCell::new(),
            view: OnceCell::new(),
        })
    }

    fn has_own_view(&self) -> bool {
        self.adapter.borrow().can("render")
    }

    fn check_laws(&mut self, point: Point) -> Result<(), Fault> {
        let events = self.input.delivery.cut(point).events;
        // At once, and again at the end, as after a reconnect.
        let twice = events
            .iter()
            .flat_map(|event| [*event; 2])
            .chain(events.iter().copied());
        let batch = self.replay(events.iter().copied(), "")?.state.into();
        let broken = if self.adapter.get_mut().can("feed") {
            let fed = self.feed(events.iter().copied())?.state.into();
            [
                laws::incremental(&batch, &fed),
                laws::repetition(&fed, &self.feed(twice)?.state.into()),
            ]
            .concat()
        } else {
            laws::repetition(&batch, &self.replay(twice, "")?.state.into())
        };
        self.findings.get_mut().extend(broken);
        if let Some(server) = self
            .input
            .fixture
            .server
            .as_ref()
            .filter(|_| point == Point::End)
        {
            self.findings
                .get_mut()
                .extend(client::check(self.adapter.get_mut(), server)?);
        }
        Ok(())
    }

    fn take_findings(&mut self) -> Vec<Finding> {
        self.findings.take()
    }
}

struct RemoteFrame<'f, 'r, 'i> {
    remote: &'f Remote<'r, 'i>,
    point: Point,
    state: serde_json::Value,
    events: OnceCell<Vec<&'i Event>>,
    view: OnceCell<(String, Dom)>,
}

impl RemoteFrame<'_, '_, '_> {
    fn view(&self) -> Result<&(String, Dom), Fault> {
        #[derive(Deserialize)]
        struct Rendered {
            html: String,
            #[serde(default)]
            calls: Vec<Call>,
        }
        if let Some(view) = self.view.get() {
            return Ok(view);
        }
        let fault = |problem: String| {
            Box::new(Finding::error(Rule::RenderFailed, &problem).about("render", problem))
        };
        if !self.remote.has_own_view() {
            return Err(fault(
                "the spec looks at the DOM, but the target cannot `render`".into(),
            ));
        }
        let fields = format!(r#","first":{}"#, !self.remote.has_rendered.replace(true));
        let Rendered { html, calls } =
            self.remote
                .adapter
                .borrow_mut()
                .ask("render", &fields, Rule::RenderFailed)?;
        self.remote
            .findings
            .borrow_mut()
            .extend(laws::unprompted(&calls));
        let dom = Dom::parse(&html).map_err(fault)?;
        Ok(self.view.get_or_init(|| (html, dom)))
    }

    fn press(&self, elements: &[NodeId]) -> Result<Option<Clicked>, Fault> {
        if elements.is_empty() {
            return Ok(None);
        }
        let fields = format!(r#","elements":{}"#, addresses(&self.view()?.1, elements));
        let clicked: Clicked =
            self.remote
                .adapter
                .borrow_mut()
                .ask("click", &fields, Rule::RenderFailed)?;
        if clicked.calls.len() != elements.len() {
            let message = "asked to `click`, the target did not report on each element";
            return Err(Box::new(Finding::error(Rule::RenderFailed, message)));
        }
        Ok(Some(clicked))
    }
}

impl Frame for RemoteFrame<'_, '_, '_> {
    fn state(&self) -> Value<'_> {
        (&self.state).into()
    }

    fn events(&self) -> Value<'_> {
        Value::each(
            self.events
                .get_or_init(|| self.remote.input.delivery.cut(self.point).events),
            |event| lime::value_of(event),
        )
    }

    fn dom(&self) -> Result<&Dom, Fault> {
        Ok(&self.view()?.1)
    }

    fn click(&self, elements: &[NodeId]) -> Result<Vec<Vec<Call>>, Fault> {
        let Some(clicked) = self.press(elements)? else {
            return Ok(Vec::new());
        };
        let broken = laws::controlled(
            (&self.state, &self.view()?.0),
            (&clicked.state, &clicked.html),
        );
        self.remote.findings.borrow_mut().extend(broken);
        Ok(clicked.calls)
    }

    fn click_freely(&self, elements: &[NodeId]) -> Result<Vec<Vec<Call>>, Fault> {
        Ok(self
            .press(elements)?
            .map_or(Vec::new(), |clicked| clicked.calls))
    }
}

/// An element is named by its tag and its place among those with that tag, which needs no selector engine.
fn addresses(dom: &Dom, elements: &[NodeId]) -> serde_json::Value {
    let mut by_tag = foldhash::HashMap::<_, Vec<_>>::default();
    dom.elements()
        .for_each(|element| by_tag.entry(element.tag()).or_default().push(element.id));
    let address = |id: &NodeId| {
        let tag = dom.element(*id)?.tag();
        Some(json!({"tag": tag, "index": by_tag[tag].binary_search(id).ok()?}))
    };
    elements.iter().filter_map(address).collect()
}

fn list<'e>(events: impl IntoIterator<Item = &'e Event>) -> String {
    format!(
        "[{}]",
        events
            .into_iter()
            .map(|event| serde_json::to_string(&lime::encode(event)).unwrap_or_default())
            .collect::<Vec<_>>()
            .join(",")
    )
}
