//! Numbers. An integer keeps all its digits, however many it has.

use std::{cmp::Ordering, sync::Arc};

use serde::{Serialize, Serializer, ser::Error};
use serde_json::value::RawValue;

/// Up to here, an `f64` holds every integer.
const MAX_EXACT: f64 = (1_u64 << 53) as f64;

/// A number of JSON.
#[derive(Clone, Debug)]
pub(crate) enum Number {
    Float(f64),
    /// The digits, and perhaps the minus, of an integer that a float would round.
    Long(Arc<str>),
}

impl Number {
    /// `text` is a decimal number, with perhaps a fraction and an exponent.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let float: f64 = text.parse().ok()?;
        let digits = text.trim_start_matches(['-', '+']);
        if float.abs() < MAX_EXACT || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Some(Self::Float(float));
        }
        let sign = if float < 0.0 { "-" } else { "" };
        let digits = digits.trim_start_matches('0');
        Some(Self::Long(format!("{sign}{digits}").into()))
    }

    pub(crate) fn integer(integer: i128) -> Self {
        let float = integer as f64;
        if float.abs() < MAX_EXACT {
            Self::Float(float)
        } else {
            Self::Long(integer.to_string().into())
        }
    }

    /// What JavaScript makes of it.
    pub(crate) fn rounded(&self) -> f64 {
        match self {
            Self::Float(float) => *float,
            Self::Long(digits) => digits.parse().unwrap_or(f64::NAN),
        }
    }

    /// Exact. A float stands for its shortest digits, so that `1e30` is a one with 30 zeros.
    pub(crate) fn compare(&self, other: &Self) -> Option<Ordering> {
        let rough = self.rounded().partial_cmp(&other.rounded())?;
        if rough.is_ne() || matches!((self, other), (Self::Float(_), Self::Float(_))) {
            return Some(rough);
        }
        let (own, others) = (self.digits(), other.digits());
        let by_size = own.len().cmp(&others.len()).then(own.cmp(&others));
        if self.rounded() < 0.0 {
            return Some(by_size.reverse());
        }
        Some(by_size)
    }

    /// `None` if the sum is infinite, or would lose digits of an integer.
    pub(crate) fn plus(&self, other: &Self) -> Option<Self> {
        if let (Some(own), Some(other)) = (self.as_integer(), other.as_integer()) {
            return Some(Self::integer(own.checked_add(other)?));
        }
        match (self, other) {
            (Self::Float(own), Self::Float(other)) if (own + other).is_finite() => {
                Some(Self::Float(own + other))
            }
            _ => None,
        }
    }

    pub(crate) fn negated(&self) -> Self {
        match self {
            Self::Float(float) => Self::Float(-float),
            Self::Long(digits) => match digits.strip_prefix('-') {
                Some(positive) => Self::Long(positive.into()),
                None => Self::Long(format!("-{digits}").into()),
            },
        }
    }

    fn as_integer(&self) -> Option<i128> {
        match self {
            Self::Float(float) if float.fract() == 0.0 && float.abs() < MAX_EXACT => {
                Some(*float as i128)
            }
            _ => self.digits().parse().ok(),
        }
    }

    fn digits(&self) -> String {
        match self {
            Self::Float(float) => float.to_string(),
            Self::Long(digits) => digits.to_string(),
        }
    }
}

impl From<&serde_json::Number> for Number {
    fn from(number: &serde_json::Number) -> Self {
        match number.as_i128() {
            Some(integer) => Self::integer(integer),
            None => Self::Float(number.as_f64().unwrap_or(f64::NAN)),
        }
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            // A whole number that fits an `i64` is written as `1`, not `1.0`.
            Self::Float(float) if float.fract() == 0.0 && float.abs() < 9e18 => {
                serializer.serialize_i64(*float as i64)
            }
            Self::Float(float) => serializer.serialize_f64(*float),
            // `serde_json` could not read it back.
            Self::Long(_) if self.rounded().is_infinite() => serializer.serialize_unit(),
            Self::Long(digits) => RawValue::from_string(digits.to_string())
                .map_err(S::Error::custom)?
                .serialize(serializer),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Number {
        Number::parse(text).unwrap()
    }

    #[test]
    fn integers_are_compared_to_their_last_digit() {
        for (left, right, expected) in [
            ("1234567890123456700", "1234567890123456789", Ordering::Less),
            ("-9007199254740993", "-9007199254740992", Ordering::Less),
            ("9007199254740993", "9007199254740992.0", Ordering::Greater),
            (
                "99999999999999999999",
                "100000000000000000000",
                Ordering::Less,
            ),
            ("1e30", "1000000000000000000000000000000", Ordering::Equal),
            ("1e30", "1000000000000000000000000000001", Ordering::Less),
            ("0009007199254740993", "9007199254740993", Ordering::Equal),
            ("1", "1.0", Ordering::Equal),
        ] {
            let order = number(left).compare(&number(right));
            assert_eq!(order, Some(expected), "{left} {right}");
        }
    }

    #[test]
    fn a_sum_is_exact_or_there_is_none() {
        for (left, right, expected) in [
            ("9007199254740991", "2", Some("9007199254740993")),
            ("1234567890123456789", "-1234567890123456700", Some("89")),
            ("0.5", "1", Some("1.5")),
            ("1234567890123456789", "0.5", None),
            ("1e308", "1e308", None),
        ] {
            let sum = number(left).plus(&number(right));
            let text = sum.map(|sum| serde_json::to_string(&sum).unwrap());
            assert_eq!(text.as_deref(), expected, "{left} {right}");
        }
    }
}
