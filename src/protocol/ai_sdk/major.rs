/// A major version of the package `ai`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Major {
    Five,
    Six,
    Seven,
}
