//! From what the grammar matched in a scenario's step to its syntax tree.

use super::{Parsed, build::Builder, parts::Parts};
use crate::{
    contract::Break,
    model::TextKind,
    protocol::script::Decision,
    spec::{
        ast::{Expr, Step},
        grammar::Production,
    },
};

impl<'s> Builder<'s> {
    pub(super) fn scenario_step(&self, mut parts: Parts<'s>) -> Parsed<Step<'s>> {
        match parts.required().as_rule() {
            Production::USER => self.user_step(parts),
            Production::AGENT => self.agent_step(parts),
            Production::TOOL => {
                let name = self.string(&parts.required())?;
                Ok(if parts.eat(Production::RETURNS) {
                    Step::ToolReturns(name, self.next_expr(&mut parts)?)
                } else {
                    parts.required();
                    Step::ToolFails(name, self.next_expr(&mut parts)?)
                })
            }
            Production::EVENT => {
                let class = self.string(&parts.required())?;
                Ok(Step::Event(class, self.optional_expr(parts)?))
            }
            Production::CONNECTION if parts.eat(Production::BREAKS) => Ok(Step::Break(Break::Cut)),
            Production::CONNECTION => Ok(Step::Break(Break::Close)),
            _ => {
                parts.required();
                Ok(Step::Break(Break::Status(self.status(&parts.required())?)))
            }
        }
    }

    fn user_step(&self, mut parts: Parts<'s>) -> Parsed<Step<'s>> {
        Ok(match parts.required().as_rule() {
            Production::SAYS => Step::UserSays(self.next_expr(&mut parts)?),
            Production::APPROVES => Step::Answer(Decision::Approve, self.optional_string(parts)?),
            Production::REJECTS => Step::Answer(Decision::Reject, self.optional_string(parts)?),
            Production::STOPS => Step::Stop,
            Production::RETRIES => Step::Retry,
            Production::EDITS => Step::Edit {
                old: self.next_expr(&mut parts)?,
                new: self.next_expr(&mut parts)?,
            },
            Production::STARTS => Step::NewChat,
            Production::RELOADS => Step::Reload,
            Production::CLICKS => Step::Click(self.string(&parts.required())?),
            Production::ATTACHES => Step::Attach(self.string(&parts.required())?),
            Production::SCROLLS => Step::ScrollUp,
            Production::INTERJECTS => Step::Interject(self.next_expr(&mut parts)?),
            Production::COMPOSES => Step::Compose(self.next_expr(&mut parts)?),
            Production::TYPES => Step::Type(self.next_expr(&mut parts)?),
            _ => Step::Press(self.string(&parts.required())?),
        })
    }

    /// The word `calls` is left out of the parts, as it is in a `click`.
    fn agent_step(&self, mut parts: Parts<'s>) -> Parsed<Step<'s>> {
        let first = parts.required();
        Ok(match first.as_rule() {
            Production::SAYS => Step::AgentSays(TextKind::Speech, self.exprs(parts)?),
            Production::THINKS => Step::AgentSays(TextKind::Reasoning, self.exprs(parts)?),
            Production::ENDS => Step::AgentEnds,
            Production::FAILS => Step::AgentFails(self.next_expr(&mut parts)?),
            Production::ASKS => {
                let name = self.string(&parts.required())?;
                Step::AgentAsks(name, self.optional_expr(parts)?)
            }
            _ => Step::AgentCalls(self.string(&first)?, self.optional_expr(parts)?),
        })
    }

    fn next_expr(&self, parts: &mut Parts<'s>) -> Parsed<Expr<'s>> {
        self.expr(parts.required())
    }
}
