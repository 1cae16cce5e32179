//! Some events of a conversation, in the order in which they are applied.

use super::Event;

/// A list of borrowed events. As long as it follows its conversation from the start, which nearly
/// every stream does, it is only a count.
#[derive(Clone, Default)]
pub(crate) struct EventList<'c> {
    conversation: &'c [Event],
    /// The list begins with so many events of the conversation.
    leading: usize,
    others: Vec<&'c Event>,
}

impl<'c> EventList<'c> {
    /// An empty list, which will most likely get these events.
    pub(crate) fn expecting(conversation: &'c [Event]) -> Self {
        Self {
            conversation,
            ..Self::default()
        }
    }

    pub(crate) fn all_of(conversation: &'c [Event]) -> Self {
        Self {
            leading: conversation.len(),
            ..Self::expecting(conversation)
        }
    }

    /// Its first events, as many as `count`.
    pub(crate) fn first(&self, count: usize) -> Self {
        Self {
            conversation: self.conversation,
            leading: count.min(self.leading),
            others: self.others[..count.saturating_sub(self.leading)].into(),
        }
    }

    pub(crate) fn push(&mut self, event: &'c Event) {
        let expected = self.conversation.get(self.leading);
        if self.others.is_empty() && expected.is_some_and(|expected| std::ptr::eq(expected, event))
        {
            self.leading += 1;
        } else {
            self.others.push(event);
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.leading + self.others.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Panics past the end, as a slice does.
    pub(crate) fn at(&self, position: usize) -> &'c Event {
        match position.checked_sub(self.leading) {
            Some(position) => self.others[position],
            None => &self.conversation[position],
        }
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &'c Event> {
        let leading = self.conversation[..self.leading].iter();
        leading.chain(self.others.iter().copied())
    }

    pub(crate) fn to_vec(&self) -> Vec<&'c Event> {
        self.iter().collect()
    }
}

impl<'c> FromIterator<&'c Event> for EventList<'c> {
    fn from_iter<I: IntoIterator<Item = &'c Event>>(events: I) -> Self {
        Self {
            others: events.into_iter().collect(),
            ..Self::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::conversation_of;

    #[test]
    fn it_stores_only_what_follows_a_change_of_order() {
        let conversation = conversation_of(&["run.status"; 4]);
        let mut list = EventList::expecting(&conversation.events);
        for position in [0, 1, 3, 2] {
            list.push(&conversation.events[position]);
        }
        let numbers =
            |list: &EventList| -> Vec<i64> { list.iter().map(|it| it.sequence).collect() };
        assert_eq!(numbers(&list), [1, 2, 4, 3]);
        assert_eq!(numbers(&list.first(3)), [1, 2, 4]);
        assert_eq!(numbers(&list.first(1)), [1]);
        assert_eq!((list.at(1).sequence, list.at(2).sequence), (2, 4));
        assert_eq!(list.others.len(), 2);
    }
}
