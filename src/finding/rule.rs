//! The names of everything that can be found. `docs/rules.md` explains each one.

use std::sync::LazyLock;

use crate::json::PatchError;

/// A group of rules, which reports give as a finding's `code`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Category {
    Schema,
    Scope,
    Sequence,
    Large,
    Secret,
    Projection,
    React,
    Transport,
}

impl Category {
    pub(crate) const ALL: [Self; 8] = [
        Self::Schema,
        Self::Scope,
        Self::Sequence,
        Self::Large,
        Self::Secret,
        Self::Projection,
        Self::React,
        Self::Transport,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Schema => "schema_mismatch",
            Self::Scope => "missing_scope_id",
            Self::Sequence => "sequence_gap",
            Self::Large => "large_payload_inline",
            Self::Secret => "secret_leak_risk",
            Self::Projection => "projection_mismatch",
            Self::React => "react_contract_missing",
            Self::Transport => "transport_unavailable",
        }
    }

    /// The part of a system that has to fix such a finding.
    pub(crate) fn owner(self) -> &'static str {
        match self {
            Self::Schema => "contracts",
            Self::Scope | Self::Large => "runtime provider",
            Self::Sequence => "projection / runtime",
            Self::Secret => "runtime provider / host",
            Self::Projection => "projection",
            Self::React => "runtime-ui",
            Self::Transport => "runtime-client / host",
        }
    }
}

/// Declares [`Rule`] from lists of variants, each under its category. Those of a chat page stand in brackets.
macro_rules! rules {
    ($($category:expr => { $($rule:ident)* $([$($of_a_page:ident)*])? })*) => {
        /// One thing that can be wrong.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum Rule { $($($rule,)* $($($of_a_page,)*)?)* }

        impl Rule {
            pub(crate) const ALL: &'static [Self] = &[$($(Self::$rule,)* $($(Self::$of_a_page,)*)?)*];
            const VARIANTS: &'static [&'static str] = &[$($(stringify!($rule),)* $($(stringify!($of_a_page),)*)?)*];

            /// `None` for what stops a check from running, which is no conformance result.
            pub(crate) fn category(self) -> Option<Category> {
                match self { $($(Self::$rule)|* $($(| Self::$of_a_page)*)? => $category,)* }
            }

            /// Whether only a chat page can break it.
            pub(crate) fn is_of_a_page(self) -> bool {
                matches!(self, $($($(| Self::$of_a_page)*)?)*)
            }
        }
    };
}

rules! {
    Some(Category::Schema) => {
        InvalidEncoding InvalidJson DuplicateKey InputLimit UnknownFormat EmptyStream FramedTwice
        InvalidFixture UnknownExpectedKey InvalidReadModel
        MissingField InvalidField NullField UnknownStatus InvalidTime MisspelledField RetiredEventClass
        MisspelledClass StatusContradictsClass
        MalformedPatch PatchFailed InvalidState PackageRejectsFixture
        PackageRejectsState PackageAcceptsFault PackageOrderDiffers ValidatorFailed
        AguiProtocolVersion AguiPatchOnUnseenState AguiSpecBreach
        InvalidServerMessage InvalidFrame AguiCrlfFraming AguiInvalidEvent AguiUnknownEvent AguiUnknownField
        AguiRetiredEvent AguiArgumentsNotJson AisdkInvalidChunk AisdkMajorsDisagree
    }
    Some(Category::Scope) => {
        MissingToolCallId MissingActionId MissingArtifactId MissingEvidenceId
        MissingTaskId MissingSubagentId MissingHandoffId MissingReviewId MissingChannelId
        MissingPatchId MissingCommandId MissingTestRunId
        MissingPath MissingFailureCategory MissingReasonCode MissingOutputRef MissingExitCode MissingTestResult
    }
    Some(Category::Sequence) => {
        SequenceGap EventRedelivered DuplicateEventId TurnTerminalRepeated ExecutionAfterTurnTerminal
        ToolStartedAlreadyActive ToolResultWithoutStart ToolFailedWithoutStart ToolUnclosedAtTurnEnd
        ToolSucceededWithoutApproval
        ActionRequiredAlreadyActive ActionResolvedWithoutRequest ActionUnresolvedAtTurnEnd
        PatchStartedAlreadyActive PatchTerminalWithoutStart PatchUnclosedAtTurnEnd
        CommandStartedAlreadyActive CommandOutputWithoutStart CommandExitedWithoutStart CommandUnclosedAtTurnEnd
        TestStartedAlreadyActive TestCompletedWithoutStart TestUnclosedAtTurnEnd
        ModelUnclosedAtTurnEnd TextRepeated FinalTextDiffers TextJoinedAcrossCall ArgumentsNeverSent EmptyAnswer
        AguiIdReused AguiIdChanged AguiSnapshotRenames AguiSnapshotMoves AguiCallNeverEnds
        StreamCutOff ApprovalWithoutResult AguiRunNotStarted AguiRunAlreadyActive AguiEventAfterRun AguiAlreadyOpen
        AguiNotOpen AguiOpenAtRunEnd AguiWrongSubagent AguiInterruptUnanswered AguiRoleChanged AguiCallRepeated
        AguiResultForUnknownCall
        AisdkPartNotOpen AisdkInputNotStarted AisdkUnknownCall AisdkCallRepeated AisdkDataAfterDone AisdkResponseRestarted
        AisdkUnknownApproval AisdkCallNeverEnds AisdkIdReused AisdkIdChanged
    }
    Some(Category::Large) => { PayloadTooLarge TextTooLarge }
    Some(Category::Secret) => { SecretByName SecretByShape SecretInAssignment }
    Some(Category::Projection) => {
        FactsReplayDiffers ReplayIgnoresOrder
        ExpectFailed ExpectedNotMet FinalReadModelDiffers RejectUnmet AllowUnused UnknownEvent NoEventMatches
        UnknownKey AssertionsSkipped
        ReplayFailed IncrementalDiffers RepeatChangesState ReferenceDiffers BaselineEntryGone SnapshotDisagrees
        StateSnapshotDiffers SnapshotMissing
    }
    Some(Category::React) => {
        DomSnapshotDiffers
        DomFailed NoElementMatches SeveralElementsMatch ClickFailed
        ElementMissing ElementUnexpected ElementsOutOfOrder AttributeMismatch TextMismatch CallbackMismatch
        RenderFailed ClickChangesUi
        StatusesReadAlike ButtonsReadAlike WordsSayOpposite LabelNotShown KeyboardCannotReach ReactComplains
        [
            PageFailed
            PromptNotSent ExtraRequest RequestBlocked WrongHistory WrongDecision ApprovalNotOffered ApprovalSkipped
            PagePartsUnchecked ControlNotFound
            PromptNotShown WrongOrder StaleError StopIgnored OldChatShown DraftLost ResultNotSent
            WrongScroll TextOverflows FocusLost NotAnnounced ControlUnnamed PageSlowsDown
            SharedHistory KeyLeaked BackEndDied ModelLeftRunning NoHistory ErrorSentAsAnswer
            AnswerNotShown AnswerRepeated StrayText TextAltered MarkupRuns ResultNotShown
            FailureNotShown CutLooksFinished StillBusy ToolLeftRunning UncaughtError ErrorLogged PageBrokeDown
        ]
    }
    Some(Category::Transport) => {
        EventsUnavailable ReadUnavailable EvidenceUnavailable SurfaceNotOffered
        ServerUnavailable BrokenFrame RequestRefused
        WrongContentType CompressedStream BufferedStream
        ClientFailed ClientLostEvent ClientWrongResult ClientOfOtherDialect
        ClientWrongRequest ClientIgnoresOrder
    }
    None => {
        SyntaxError MisplacedStatement InvalidStep
        UnknownField TypeMismatch InvalidSelector InvalidRegex UnknownName
        ProbableTypo ImpossibleValue NameTaken NothingAsserted UseCycle SpecLimit UnreadableFile UnwritableFile NothingToCheck
        InvalidSetting InvalidBaseline InvalidSnapshot TargetUnavailable FlakyFailure
    }
}

impl Rule {
    /// The variant's name in snake case.
    pub(crate) fn name(self) -> &'static str {
        static NAMES: LazyLock<Vec<String>> =
            LazyLock::new(|| Rule::VARIANTS.iter().copied().map(snake_case).collect());
        &NAMES[self as usize]
    }

    /// Whether it says that a turn has ended with something still open.
    pub(crate) fn is_open_at_turn_end(self) -> bool {
        matches!(
            self,
            Self::ToolUnclosedAtTurnEnd
                | Self::ActionUnresolvedAtTurnEnd
                | Self::PatchUnclosedAtTurnEnd
                | Self::CommandUnclosedAtTurnEnd
                | Self::TestUnclosedAtTurnEnd
                | Self::ModelUnclosedAtTurnEnd
        )
    }

    /// The report's `code`: the category, or the rule itself if it has none.
    pub(crate) fn code(self) -> &'static str {
        self.category().map_or(self.name(), Category::name)
    }

    pub(crate) fn of_patch_error(error: &PatchError) -> Self {
        if matches!(error, PatchError::DoesNotApply(_)) {
            Self::PatchFailed
        } else {
            Self::InputLimit
        }
    }

    /// The target broke down, so the rest of the fixture was not checked.
    pub(crate) fn is_breakdown(self) -> bool {
        matches!(
            self,
            Self::ReplayFailed
                | Self::RenderFailed
                | Self::PageBrokeDown
                | Self::PromptNotSent
                | Self::WrongDecision
                | Self::ApprovalNotOffered
                | Self::ApprovalSkipped
                | Self::ControlNotFound
        )
    }

    /// Whether `allow` and `reject` may name it. They cannot switch off an assertion.
    pub(crate) fn can_be_waived(self) -> bool {
        match self.category() {
            None | Some(Category::Projection | Category::React) => false,
            Some(Category::Transport) => {
                matches!(
                    self,
                    Self::EventsUnavailable
                        | Self::ReadUnavailable
                        | Self::EvidenceUnavailable
                        | Self::WrongContentType
                        | Self::CompressedStream
                        | Self::BufferedStream
                )
            }
            Some(_) => !matches!(
                self,
                Self::InvalidState
                    | Self::PackageRejectsFixture
                    | Self::PackageRejectsState
                    | Self::PackageAcceptsFault
                    | Self::PackageOrderDiffers
                    | Self::ValidatorFailed
            ),
        }
    }
}

fn snake_case(variant: &str) -> String {
    let mut name = String::new();
    for letter in variant.chars() {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

/// A category or a rule, as `allow`, `reject` and `expected.diagnostics` name one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Code {
    Category(Category),
    Rule(Rule),
}

impl Code {
    /// Rules come first, so that `sequence_gap` is that one rule and not every order error.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        Rule::ALL
            .iter()
            .copied()
            .map(Self::Rule)
            .chain(Category::ALL.map(Self::Category))
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::all().find(|code| code.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Category(category) => category.name(),
            Self::Rule(rule) => rule.name(),
        }
    }

    /// The code with this name, if `allow` and `reject` may name it.
    pub(crate) fn waivable(name: &str) -> Option<Self> {
        Self::named(name).filter(|code| code.can_be_waived())
    }

    pub(crate) fn can_be_waived(self) -> bool {
        match self {
            Self::Category(category) => !matches!(category, Category::Projection | Category::React),
            Self::Rule(rule) => rule.can_be_waived(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_findings_about_the_stream_can_be_waived() {
        for (name, expected) in [
            ("sequence_gap", Some(Code::Rule(Rule::SequenceGap))),
            ("read_unavailable", Some(Code::Rule(Rule::ReadUnavailable))),
            ("schema_mismatch", Some(Code::Category(Category::Schema))),
            ("expect_failed", None),
            ("projection_mismatch", None),
            ("syntax_error", None),
            ("no_such_rule", None),
        ] {
            assert_eq!(Code::waivable(name), expected, "{name}");
        }
    }
}
