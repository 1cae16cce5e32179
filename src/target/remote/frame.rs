//! A child's state at one point, and its view of that state.

use std::cell::OnceCell;

use super::RemoteSession;
use crate::{
    finding::{Finding, Rule},
    fixture::Point,
    json::Value,
    model::Event,
    protocol::lime,
    target::{
        Ability, Session,
        laws::{self, Ui},
        wire::view::{Address, Click, ClickReply, Render},
    },
    view::{Call, Dom, Fault, Frame, NodeId},
};

impl RemoteSession<'_> {
    /// Renders the state that was last replayed.
    fn render(&self) -> Result<View, Fault> {
        let fault = |problem: String| {
            self.fail(Finding::error(Rule::RenderFailed, &problem).about("render", problem))
        };
        if !self.has(Ability::LimeDom) {
            return Err(fault(
                "the spec looks at the DOM, but the target cannot `render`".into(),
            ));
        }
        let first = !self.has_rendered.replace(true);
        let reply = self.ask(&Render { first })?;
        self.report(laws::unprompted(&reply.calls));
        let dom = Dom::parse(&reply.html).map_err(fault)?;
        Ok(View {
            html: reply.html,
            dom,
        })
    }

    /// Clicks elements of the view that was last rendered.
    fn click(&self, dom: &Dom, elements: &[NodeId]) -> Result<ClickReply, Fault> {
        let reply = self.ask(&Click {
            elements: addresses(dom, elements),
        })?;
        if reply.calls.len() != elements.len() {
            let message = "asked to `click`, the target did not report on each element";
            return Err(self.fail(Finding::error(Rule::RenderFailed, message)));
        }
        Ok(reply)
    }
}

/// What the child rendered.
struct View {
    html: String,
    dom: Dom,
}

/// The child's state at one point. It renders only if it is asked for its DOM.
pub(super) struct RemoteFrame<'f, 's> {
    session: &'f RemoteSession<'s>,
    point: Point,
    state: serde_json::Value,
    events: OnceCell<Vec<&'s Event>>,
    view: OnceCell<View>,
}

impl<'f, 's> RemoteFrame<'f, 's> {
    pub(super) fn new(
        session: &'f RemoteSession<'s>,
        point: Point,
        state: serde_json::Value,
    ) -> Self {
        Self {
            session,
            point,
            state,
            events: OnceCell::new(),
            view: OnceCell::new(),
        }
    }

    fn view(&self) -> Result<&View, Fault> {
        if let Some(view) = self.view.get() {
            return Ok(view);
        }
        let view = self.session.render()?;
        Ok(self.view.get_or_init(|| view))
    }
}

impl Frame for RemoteFrame<'_, '_> {
    fn state(&self) -> Value<'_> {
        (&self.state).into()
    }

    fn events(&self) -> Value<'_> {
        let delivery = self.session.input.delivery;
        let events = self
            .events
            .get_or_init(|| delivery.cut(self.point).events.to_vec());
        Value::each(events, |event| lime::value_of(event))
    }

    fn dom(&self) -> Result<&Dom, Fault> {
        Ok(&self.view()?.dom)
    }

    fn click(&self, elements: &[NodeId]) -> Result<Vec<Vec<Call>>, Fault> {
        if elements.is_empty() {
            return Ok(Vec::new());
        }
        let view = self.view()?;
        let reply = self.session.click(&view.dom, elements)?;
        let before = Ui {
            state: &self.state,
            html: &view.html,
        };
        let after = Ui {
            state: &reply.state,
            html: &reply.html,
        };
        self.session.report(laws::controlled(before, after));
        Ok(reply.calls)
    }

    fn click_freely(&self, elements: &[NodeId]) -> Result<Vec<Vec<Call>>, Fault> {
        if elements.is_empty() {
            return Ok(Vec::new());
        }
        Ok(self.session.click(self.dom()?, elements)?.calls)
    }
}

/// How the child is to find each of the elements.
fn addresses<'d>(dom: &'d Dom, elements: &[NodeId]) -> Vec<Address<'d>> {
    let mut by_tag = foldhash::HashMap::<_, Vec<_>>::default();
    for element in dom.elements() {
        by_tag.entry(element.tag()).or_default().push(element.id);
    }
    let address = |id: &NodeId| {
        let tag = dom.element(*id)?.tag();
        let index = by_tag[tag].binary_search(id).ok()?;
        Some(Address { tag, index })
    };
    elements.iter().filter_map(address).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_element_is_counted_among_those_with_its_tag() {
        let dom = Dom::parse("<p><b></b></p><p><i></i><b></b></p>").unwrap();
        let bold = dom.elements().filter(|element| element.tag() == "b");
        let ids: Vec<_> = bold.map(|element| element.id).collect();
        assert_eq!(
            serde_json::to_string(&addresses(&dom, &ids)).unwrap(),
            r#"[{"tag":"b","index":0},{"tag":"b","index":1}]"#
        );
    }
}
