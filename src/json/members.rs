use std::borrow::Cow;

use super::RawJson;

/// The members of an object, split once so that many can be looked up. It can be used again for
/// the next object, and then allocates nothing.
pub(crate) struct Members<'a> {
    object: RawJson<'a>,
    members: Vec<Member<'a>>,
}

struct Member<'a> {
    key: Cow<'a, str>,
    value: RawJson<'a>,
}

impl<'a> Members<'a> {
    /// What is no object has no members.
    pub(crate) fn of(object: RawJson<'a>) -> Self {
        let mut members = Self {
            object,
            members: Vec::new(),
        };
        members.read(object);
        members
    }

    /// Turns to another object.
    pub(crate) fn read(&mut self, object: RawJson<'a>) {
        self.object = object;
        self.members.clear();
        for (key, value) in object.members() {
            self.members.push(Member { key, value });
        }
    }

    pub(crate) fn object(&self) -> RawJson<'a> {
        self.object
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, RawJson<'a>)> {
        self.members
            .iter()
            .map(|member| (&*member.key, member.value))
    }

    /// A member, even a `null` one.
    #[inline]
    pub(crate) fn member(&self, key: &str) -> Option<RawJson<'a>> {
        let member = self.members.iter().find(|member| member.key == key)?;
        Some(member.value)
    }

    /// A member; `null` counts as absent.
    #[inline]
    pub(crate) fn get(&self, key: &str) -> Option<RawJson<'a>> {
        self.member(key).filter(|value| !value.is_null())
    }

    #[inline]
    pub(crate) fn string(&self, key: &str) -> Option<Cow<'a, str>> {
        self.member(key)?.as_str()
    }

    /// A key as it stands in the text, to point at.
    pub(crate) fn written_key(&self, key: &str) -> RawJson<'a> {
        self.member(key)
            .map_or(self.object, |value| self.object.key_of(value))
    }

    pub(crate) fn is_true(&self, key: &str) -> bool {
        self.member(key).and_then(RawJson::as_bool) == Some(true)
    }
}
