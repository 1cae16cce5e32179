//! Whether a click makes the call that the contract asks for.

use super::Call;
use crate::{
    finding::{Flaw, WrongCall},
    json::{Mismatch, Value},
};

/// A click that called too much, too little, or with the wrong arguments.
pub(super) struct WrongClick {
    /// The end of a sentence that starts by naming the click.
    pub problem: String,
    /// What was found, for its key.
    pub found: String,
    pub mistake: WrongCall,
    pub flaws: Vec<Flaw>,
}

/// Holds the calls that one click made against the one that it should make, if any.
pub(super) fn check(expected: Option<&Call>, calls: &[Call]) -> Option<WrongClick> {
    let found = Call::list(calls);
    let problem = match (expected, calls) {
        (None, []) => return None,
        (None, _) => format!("is beside its buttons, but calls {found}"),
        (Some(expected), [call]) if call.callback == expected.callback => {
            return check_arguments(expected, call);
        }
        (Some(expected), _) => {
            format!(
                "should call `{}` once, but calls {found}",
                expected.callback
            )
        }
    };
    let mistake = match (expected, calls) {
        (_, []) => WrongCall::Nothing,
        (Some(_), [_]) => WrongCall::OtherCallback,
        _ => WrongCall::TooMuch,
    };
    Some(WrongClick {
        problem,
        found,
        mistake,
        flaws: vec![Flaw::new("", Call::names(calls))],
    })
}

/// Takes the calls of a click that has followed a render with new callbacks.
pub(super) fn check_not_stale(calls: &[Call]) -> Option<WrongClick> {
    let callback = &calls.iter().find(|it| it.is_stale)?.callback;
    Some(WrongClick {
        problem: format!(
            "calls the `{callback}` of an earlier render, and not the one that the view has now"
        ),
        found: "stale".into(),
        mistake: WrongCall::Stale,
        flaws: vec![Flaw::new("", "stale")],
    })
}

fn check_arguments(expected: &Call, call: &Call) -> Option<WrongClick> {
    // React may hand a handler's own event on as a further argument, which is harmless.
    let compared = arguments(call).iter().take(arguments(expected).len());
    let given: serde_json::Value = compared.cloned().collect();
    let difference = Mismatch::between(&(&expected.args).into(), &(&given).into())?;
    let mut pairs = arguments(expected).iter().zip(arguments(call));
    let differs = |(expected, given): (_, _)| !Value::from(expected).equals(&Value::from(given));
    Some(WrongClick {
        mistake: WrongCall::Argument(pairs.position(differs).unwrap_or(arguments(call).len())),
        problem: format!(
            "calls `{}` with the wrong `args{}`: expected {}, found {}",
            call.callback, difference.path, difference.expected, difference.found
        ),
        found: given.to_string(),
        flaws: Flaw::between(
            ".args",
            Some(&(&expected.args).into()),
            Some(&(&given).into()),
        ),
    })
}

fn arguments(call: &Call) -> &[serde_json::Value] {
    call.args.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(callback: &str, arguments: &[u8]) -> Call {
        Call {
            callback: callback.into(),
            args: arguments.into(),
            is_stale: false,
        }
    }

    #[test]
    fn a_button_makes_its_one_call() {
        let cases = [
            (vec![call("onA", &[1])], None),
            (vec![call("onA", &[1, 2])], None),
            (
                vec![call("onA", &[2])],
                Some("calls `onA` with the wrong `args[0]`: expected 1, found 2"),
            ),
            (vec![], Some("should call `onA` once, but calls nothing")),
            (
                vec![call("onA", &[1]), call("onB", &[])],
                Some("should call `onA` once, but calls `onA` and `onB`"),
            ),
        ];
        for (calls, expected) in cases {
            let problem = check(Some(&call("onA", &[1])), &calls).map(|it| it.problem);
            assert_eq!(problem.as_deref(), expected);
        }
    }

    #[test]
    fn a_callback_of_an_earlier_render_is_the_wrong_one() {
        let stale = Call {
            is_stale: true,
            ..call("onA", &[])
        };
        assert!(check_not_stale(&[stale]).is_some());
        assert!(check_not_stale(&[call("onA", &[])]).is_none());
    }

    #[test]
    fn a_click_beside_the_buttons_calls_nothing() {
        assert!(check(None, &[]).is_none());
        assert_eq!(
            check(None, &[call("onA", &[])]).unwrap().problem,
            "is beside its buttons, but calls `onA`"
        );
    }
}
