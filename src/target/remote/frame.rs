//! A child's state at one point, and its view of that state.

use std::{
    cell::{Cell, OnceCell},
    rc::Rc,
};

use super::RemoteSession;
use crate::{
    finding::{Finding, Flaw, Rule},
    fixture::Point,
    json::Value,
    model::Event,
    protocol::lime,
    target::{
        Ability, Session,
        invariants::{self, Ui},
        wire::view::{Click, ClickReply, ElementAddress, OptionalKeys, Render, RenderReply},
    },
    view::{Call, Dom, Fault, Frame, NodeId},
};

impl RemoteSession<'_> {
    /// Renders the state that was last replayed.
    fn render(&self) -> Result<View, Fault> {
        if !self.has(Ability::LimeDom) {
            let problem = "the spec looks at the DOM, but the target cannot `render`";
            return Err(self.render_fault(problem));
        }
        let reply = self.ask(&Render {
            first: !self.has_rendered.replace(true),
            status: None,
            labels: &[],
            props: self.input.props,
        })?;
        self.report(invariants::unprompted(&reply.calls));
        self.report(reply.complaints.iter().map(invariants::complaint));
        Ok(View {
            dom: self.dom_of(&reply)?,
            html: reply.html,
            takes: reply.takes,
        })
    }

    /// Renders it with one status on every item, or with made-up labels. Only a status takes a new page.
    fn render_made_up(&self, status: Option<&str>, labels: &[&str]) -> Result<Dom, Fault> {
        self.has_rendered.set(status.is_none());
        self.dom_of(&self.ask(&Render {
            first: status.is_some(),
            status,
            labels,
            props: self.input.props,
        })?)
    }

    fn dom_of(&self, reply: &RenderReply) -> Result<Dom, Fault> {
        let dom = match &reply.tree {
            Some(tree) => Dom::of_tree(tree),
            None => Dom::parse(&reply.html),
        };
        dom.map_err(|problem| self.render_fault(&problem))
    }

    fn render_fault(&self, problem: &str) -> Fault {
        self.fail(
            Finding::error(Rule::RenderFailed, problem)
                .about("render", problem)
                .with_flaws([Flaw::at("render")]),
        )
    }

    /// Clicks elements of the view of the state that was last replayed.
    fn click(&self, dom: &Dom, elements: &[NodeId], device: Device) -> Result<ClickReply, Fault> {
        if !self.has_rendered.get() {
            self.render()?;
        }
        let reply = self.ask(&Click {
            elements: addresses(dom, elements),
            keyboard: device == Device::Keyboard,
            renew: device == Device::MouseAfterNewCallbacks,
        })?;
        self.report(reply.complaints.iter().map(invariants::complaint));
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
    takes: OptionalKeys,
}

/// What a button is worked with.
#[derive(Clone, Copy, PartialEq)]
enum Device {
    Mouse,
    MouseAfterNewCallbacks,
    Keyboard,
}

/// The child's state at one point. It renders only if it is asked for its DOM.
pub(super) struct RemoteFrame<'f, 's> {
    session: &'f RemoteSession<'s>,
    point: Point,
    state: Rc<serde_json::Value>,
    grown_lists: &'f [&'static [&'static str]],
    events: OnceCell<Vec<&'s Event>>,
    view: OnceCell<View>,
    /// A click has changed the page, so `view` no longer says where its elements are.
    is_outdated: Cell<bool>,
}

impl<'f, 's> RemoteFrame<'f, 's> {
    pub(super) fn new(
        session: &'f RemoteSession<'s>,
        point: Point,
        state: Rc<serde_json::Value>,
        grown_lists: &'f [&'static [&'static str]],
    ) -> Self {
        Self {
            session,
            point,
            state,
            grown_lists,
            events: OnceCell::new(),
            view: OnceCell::new(),
            is_outdated: Cell::new(false),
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
        (&*self.state).into()
    }

    fn has_only_added_to(&self, path: &[&str]) -> bool {
        self.grown_lists.contains(&path)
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
        let reply = self.session.click(&view.dom, elements, Device::Mouse)?;
        self.is_outdated.set(reply.html != view.html);
        let before = Ui {
            state: &self.state,
            html: &view.html,
        };
        let after = Ui {
            state: &reply.state,
            html: &reply.html,
        };
        let mut changes = invariants::controlled(before, after);
        if reply.disables
            && let Some(of_the_dom) = changes.last_mut()
        {
            of_the_dom.message =
                "a click disables or removes buttons, although the state is the same".into();
            of_the_dom.help = Some("Keep the buttons until an event ends the request. If the answer is lost, the person must be able to give it again.".into());
        }
        self.session.report(changes);
        Ok(reply.calls)
    }

    fn click_freely(&self, elements: &[NodeId]) -> Result<Vec<Vec<Call>>, Fault> {
        if elements.is_empty() {
            return Ok(Vec::new());
        }
        let reply = self.session.click(self.dom()?, elements, Device::Mouse)?;
        Ok(reply.calls)
    }

    fn press(&self, elements: &[NodeId]) -> Result<Option<Vec<Vec<Call>>>, Fault> {
        let view = self.view()?;
        if !view.takes.keyboard || self.is_outdated.get() {
            return Ok(None);
        }
        let reply = self.session.click(&view.dom, elements, Device::Keyboard)?;
        Ok(Some(reply.calls))
    }

    /// Only at the end: it takes a new page, and the words of a kind of item are the same throughout.
    fn dom_with_status(&self, status: &str) -> Result<Option<Dom>, Fault> {
        if self.point != Point::End || !self.view()?.takes.status {
            return Ok(None);
        }
        self.session.render_made_up(Some(status), &[]).map(Some)
    }

    /// Only at the end, and while a request has buttons, which the end may no longer have.
    fn dom_with_labels(&self, names: &[&str]) -> Result<Option<Dom>, Fault> {
        let is_asking = self.state().len("readModel.pendingActions") > Some(0);
        if !(self.point == Point::End || is_asking) || !self.view()?.takes.labels {
            return Ok(None);
        }
        self.session.render_made_up(None, names).map(Some)
    }

    fn click_with_new_callbacks(&self, elements: &[NodeId]) -> Result<Vec<Vec<Call>>, Fault> {
        let view = self.view()?;
        if elements.is_empty() || !view.takes.renew || self.is_outdated.get() {
            return Ok(Vec::new());
        }
        Ok(self
            .session
            .click(&view.dom, elements, Device::MouseAfterNewCallbacks)?
            .calls)
    }
}

/// How the child is to find each of the elements.
fn addresses<'d>(dom: &'d Dom, elements: &[NodeId]) -> Vec<ElementAddress<'d>> {
    let mut by_tag = foldhash::HashMap::<_, Vec<_>>::default();
    for element in dom.elements() {
        by_tag.entry(element.tag()).or_default().push(element.id);
    }
    let address = |id: &NodeId| {
        let tag = dom.element(*id)?.tag();
        let index = by_tag[tag].binary_search(id).ok()?;
        Some(ElementAddress { tag, index })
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
