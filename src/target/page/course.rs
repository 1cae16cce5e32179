//! Where a spec's `play` statements make a conversation go wrong.

use crate::{contract::Play, fixture::Delivery, protocol::play::Playlist};

/// The statements, with places in the applied stream for their events.
#[derive(Clone, Default)]
pub(super) struct Course {
    pub is_bytewise: bool,
    breaks: Vec<Break>,
}

/// Something that ends a response early.
#[derive(Clone, Copy)]
pub(super) struct Break {
    /// The event after which it comes. For a status, any event of the response.
    pub place: usize,
    pub how: How,
}

#[derive(Clone, Copy)]
pub(super) enum How {
    Cut,
    Close,
    Status(u16),
}

impl Course {
    /// A statement that names no event of the stream is left out. The runner reports it.
    pub(super) fn of(plays: &[Play], delivery: &Delivery) -> Self {
        let place_of = |id: &String| delivery.applied.iter().position(|event| event.id == **id);
        let mut course = Self::default();
        for play in plays {
            let (place, how) = match play {
                Play::Bytes => {
                    course.is_bytewise = true;
                    continue;
                }
                Play::Cut(id) => (place_of(id), How::Cut),
                Play::Close(id) => (place_of(id), How::Close),
                Play::Status { code, at } => {
                    (at.as_ref().map_or(Some(0), place_of), How::Status(*code))
                }
            };
            course
                .breaks
                .extend(place.map(|place| Break { place, how }));
        }
        course.breaks.sort_by_key(|it| it.place);
        course
    }

    /// The first in a response.
    pub(super) fn break_in(&self, playlist: &Playlist, response: usize) -> Option<Break> {
        let events = &playlist.responses[response].events;
        self.breaks
            .iter()
            .find(|it| events.contains(&it.place))
            .copied()
    }
}
