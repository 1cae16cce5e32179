//! The classes and attributes without which an element cannot match a selector.

use selectors::{
    SelectorList,
    attr::{AttrSelectorOperator, ParsedCaseSensitivity},
    parser::Component,
};

use super::{Dom, Element, css::Css, dom::Mark, layout, part::Part};

/// What a selector demands at the least. Of a list of several, nothing is known.
#[derive(Default)]
pub(super) struct Marks {
    /// The element itself has each of these.
    own: Vec<Mark<String>>,
    /// Some ancestor has each of these.
    around: Vec<Mark<String>>,
    /// The selector asks for a mark of the element, and looks only at its and its ancestors' tags and attributes.
    pub is_local: bool,
}

impl Marks {
    pub(super) fn of(list: &SelectorList<Css>) -> Self {
        let [selector] = list.slice() else {
            return Self::default();
        };
        let mut marks = Self {
            is_local: true,
            ..Self::default()
        };
        // The combinator to the right of the compound that is being read.
        let mut way = None;
        for component in selector.iter_raw_match_order() {
            if let Component::Combinator(combinator) = component {
                way = Some(*combinator);
                marks.is_local &= !combinator.is_sibling();
            } else if let Some(mark) = mark_of(component) {
                match way {
                    None => marks.own.push(mark),
                    Some(combinator) if combinator.is_sibling() => {}
                    Some(_) => marks.around.push(mark),
                }
            } else if !matches!(component, Component::LocalName(_)) {
                marks.is_local = false;
            }
        }
        // A bare tag may be one that only holds text, which a narrow view leaves out.
        marks.is_local &= !marks.own.is_empty();
        marks
    }

    /// In document order, the fewest elements that are sure to include all matches.
    /// `None` if every element has to be tried.
    pub(super) fn candidates<'d>(&self, dom: &'d Dom) -> Option<Vec<Element<'d>>> {
        let index = dom.index()?;
        let rarest = |marks: &[Mark<String>]| {
            let holders = marks.iter().map(|mark| index.holders_of(mark));
            holders.min_by_key(|holders| holders.len())
        };
        let own = rarest(&self.own);
        let most = own.map_or(dom.len(), <[_]>::len);
        if let Some(ancestors) = rarest(&self.around)
            && ancestors.len() < most
        {
            let mut inside = Vec::new();
            let mut next = 0;
            for ancestor in ancestors.iter().filter_map(|id| dom.element(*id)) {
                let range = ancestor.descendants();
                inside.extend(range.start.max(next)..range.end);
                next = next.max(range.end);
            }
            if inside.len() < most {
                return Some(
                    inside
                        .into_iter()
                        .filter_map(|id| dom.element(id))
                        .collect(),
                );
            }
        }
        Some(own?.iter().filter_map(|id| dom.element(*id)).collect())
    }

    /// Whether an element of this part, or one inside it, could match in the reference's view.
    pub(super) fn may_lie_in(&self, part: &Part) -> bool {
        self.own.iter().all(|mark| may_have(part, mark))
            || part.parts().any(|inner| self.may_lie_in(inner))
    }

    /// Whether, in the reference's view, only the buttons of a request can match.
    pub(super) fn are_of_a_choice(&self) -> bool {
        let choice = &layout::CHOICE;
        self.own.iter().any(|mark| match mark {
            Mark::Class(class) => class == choice.class,
            Mark::Attribute(name, _) => name == choice.attributes[0].0,
        })
    }
}

/// A status may be a class too, and only the `data-` attributes are declared with their parts.
fn may_have(part: &Part, mark: &Mark<String>) -> bool {
    match mark {
        Mark::Class(class) => class == part.class || !class.starts_with("agent-"),
        Mark::Attribute(name, _) => {
            part.attributes.iter().any(|(own, _)| own == name) || !name.starts_with("data-")
        }
    }
}

fn mark_of(component: &Component<Css>) -> Option<Mark<String>> {
    Some(match component {
        Component::Class(class) => Mark::Class(class.0.to_string()),
        Component::ID(id) => Mark::Attribute("id".into(), Some(id.0.to_string())),
        Component::AttributeInNoNamespaceExists {
            local_name,
            local_name_lower,
        } if local_name == local_name_lower => Mark::Attribute(local_name.0.to_string(), None),
        Component::AttributeInNoNamespace {
            local_name,
            operator,
            value,
            case_sensitivity,
        } => {
            let is_exact = *operator == AttrSelectorOperator::Equal
                && *case_sensitivity == ParsedCaseSensitivity::CaseSensitive;
            let value = if is_exact {
                Some(value.0.clone())
            } else {
                None
            };
            Mark::Attribute(local_name.0.to_string(), value)
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::view::{Dom, Selector};

    proptest! {
        #![proptest_config(crate::tests::seeded(400))]

        #[test]
        fn an_index_changes_no_answer(
            html in "(<span class='k j'>|<span n=1>|<span n=A id=u>|</span>|<b class=k n=1></b>){0,24}",
            selector in "((\\.k|\\.j|#u|\\[n\\]|\\[n='1'\\]|\\[n=a i\\]|\\[class='k j'\\]|b)( | > | \\+ )){0,2}(\\.k|\\[n='1'\\]|\\[N\\]|b|\\*)",
        ) {
            let dom = Dom::parse(&html).unwrap();
            let selector = Selector::parse(&selector).ok().unwrap();
            let ids = || selector.select(&dom).iter().map(|it| it.id).collect::<Vec<_>>();
            let without = ids();
            while dom.index().is_none() {}
            prop_assert_eq!(ids(), without);
        }
    }
}
