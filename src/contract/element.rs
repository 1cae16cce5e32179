//! What a spec can read of an element, declared once like [the state](super::state).

use super::{
    Field, Shape,
    Type::{Number, String},
    state::shapes,
};

shapes! {
    ELEMENT "element" {
        /// All the text inside, trimmed, with white space collapsed.
        text: String,
        /// It grows in document order, and no two elements share one.
        position: Number,
    }
}
