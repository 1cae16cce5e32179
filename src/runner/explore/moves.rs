//! The steps that can be drawn, and when each is legal.

use enumset::{EnumSet, EnumSetType};

use crate::contract::Part;

/// One kind of step, with the states that it leads from and to.
pub(super) struct Move {
    /// As a spec has it, with placeholders:
    /// `$text` is a new text, `$name` the word of its task, `$n` the number of its task, and `$earlier` an event to repeat.
    pub step: &'static str,
    /// The states of the turn in which it is legal.
    turns: EnumSet<Turn>,
    next_turn: Option<Turn>,
    /// The stage of the task that it goes on with. `None` if it begins one, or is part of none.
    pub stage: Option<Stage>,
    /// The stage in which it leaves its task. `None` if the task is then done.
    pub next_stage: Option<Stage>,
    /// It is not legal while a task is in one of these stages.
    blocked_by: EnumSet<Stage>,
    pub needs: Option<Part>,
    /// How much likelier it is than a usual step.
    pub weight: usize,
}

/// How far the newest turn has come.
#[derive(EnumSetType, Default)]
pub(super) enum Turn {
    #[default]
    NothingYet,
    /// The chat has no prompt, but the scenario has steps.
    EmptyChat,
    /// A file waits for the next prompt.
    Attached,
    /// The agent has been asked, and has sent nothing since.
    Asked,
    Answering,
    /// The person has pressed Enter in mid-answer. A page may steer, queue or ignore that, so little can follow.
    Interjected,
    /// The agent has asked for approvals, and none is answered.
    Waiting,
    Completed,
    Failed,
    Stopped,
    Reloaded,
    /// What a page may rightly do from here on is not known, so the scenario ends.
    Unknown,
}

/// What a task waits for. A task is a call, a request, a subagent or anything else that has several steps.
#[derive(EnumSetType)]
pub(super) enum Stage {
    Call,
    Approval,
    /// A call that is written as events, so that its steps can name it by id.
    CallWithId,
    RequestForCall,
    ApprovedCall,
    RefusedCall,
    Question,
    Patch,
    Command,
    Test,
    Message,
    Plan,
    Subagent,
    Handoff,
    Artifact,
    Evidence,
    StatePatch,
    LastPrompt,
    EarlierPrompt,
}

impl Stage {
    const PROMPTS: EnumSet<Self> = enumset::enum_set!(Stage::LastPrompt | Stage::EarlierPrompt);

    /// A turn cannot complete while a task is in one of these stages.
    pub(super) const MUST_END: EnumSet<Self> = enumset::enum_set!(
        Stage::Call
            | Stage::Approval
            | Stage::CallWithId
            | Stage::RequestForCall
            | Stage::ApprovedCall
            | Stage::RefusedCall
            | Stage::Question
            | Stage::Patch
            | Stage::Command
            | Stage::Test
    );
}

impl Move {
    pub(super) fn new(turns: impl Into<EnumSet<Turn>>, step: &'static str) -> Self {
        Self {
            step,
            turns: turns.into(),
            next_turn: None,
            stage: None,
            next_stage: None,
            blocked_by: EnumSet::empty(),
            needs: None,
            weight: 1,
        }
    }

    pub(super) fn leads_to(mut self, turn: Turn) -> Self {
        self.next_turn = Some(turn);
        self
    }

    /// It takes a task from this stage to its end, unless [`Self::opens`] follows.
    pub(super) fn closes(mut self, stage: Stage) -> Self {
        self.stage = Some(stage);
        self
    }

    pub(super) fn opens(mut self, stage: Stage) -> Self {
        self.next_stage = Some(stage);
        self
    }

    pub(super) fn continues(self, stage: Stage) -> Self {
        self.closes(stage).opens(stage)
    }

    pub(super) fn unless(mut self, stages: impl Into<EnumSet<Stage>>) -> Self {
        self.blocked_by |= stages.into();
        self
    }

    pub(super) fn needs(mut self, part: Part) -> Self {
        self.needs = Some(part);
        self
    }

    pub(super) fn weighs(mut self, weight: usize) -> Self {
        self.weight = weight;
        self
    }

    /// Whether it sends or edits a prompt on a page.
    pub(super) fn is_about_a_prompt(&self) -> bool {
        self.stage
            .or(self.next_stage)
            .is_some_and(|it| Stage::PROMPTS.contains(it))
    }

    /// Whether it begins something that the agent does within a turn.
    pub(super) fn begins_work(&self) -> bool {
        self.stage.is_none() && self.next_turn == Some(Turn::Answering)
    }
}

/// Where a scenario stands after some steps.
#[derive(Default)]
pub(super) struct State {
    turn: Turn,
    /// How many turns have begun.
    pub turns: usize,
    /// The number and the stage of each task that is not done, the oldest first.
    tasks: Vec<(usize, Stage)>,
}

impl State {
    pub(super) fn allows(&self, next: &Move) -> bool {
        let mut stages = self.tasks.iter().map(|(_, stage)| *stage);
        next.turns.contains(self.turn)
            && next.stage.is_none_or(|it| !self.tasks_in(it).is_empty())
            && !stages.any(|stage| next.blocked_by.contains(stage))
    }

    pub(super) fn tasks_in(&self, stage: Stage) -> Vec<usize> {
        let tasks = self.tasks.iter().filter(|(_, it)| *it == stage);
        tasks.map(|(task, _)| *task).collect()
    }

    /// How many tasks keep the turn from completing.
    pub(super) fn unfinished(&self) -> usize {
        let stages = self.tasks.iter().map(|(_, stage)| *stage);
        stages.filter(|it| Stage::MUST_END.contains(*it)).count()
    }

    /// Takes a step for the task with this number. Gives whether that was legal.
    pub(super) fn take(&mut self, next: &Move, task: usize) -> bool {
        let is_in_stage = |stage| self.tasks.contains(&(task, stage));
        if !self.allows(next) || !next.stage.is_none_or(is_in_stage) {
            return false;
        }
        let is_an_edit = next.stage.is_some() && next.is_about_a_prompt();
        if is_an_edit || matches!(next.next_turn, Some(Turn::EmptyChat | Turn::Reloaded)) {
            self.tasks
                .retain(|(_, stage)| !Stage::PROMPTS.contains(*stage));
        }
        let is_under_way = matches!(self.turn, Turn::Asked | Turn::Answering | Turn::Waiting);
        if next.next_turn == Some(Turn::Asked) && !is_under_way {
            self.turns += 1;
            let outlasts_a_turn = Stage::PROMPTS
                | Stage::Subagent
                | Stage::Artifact
                | Stage::Evidence
                | Stage::StatePatch;
            self.tasks
                .retain(|(_, stage)| outlasts_a_turn.contains(*stage));
        }
        for (_, stage) in &mut self.tasks {
            if *stage == Stage::LastPrompt && next.next_stage == Some(Stage::LastPrompt) {
                *stage = Stage::EarlierPrompt;
            }
        }
        self.tasks.retain(|(other, _)| *other != task);
        self.tasks
            .extend(next.next_stage.map(|stage| (task, stage)));
        self.turn = next.next_turn.unwrap_or(self.turn);
        true
    }
}
