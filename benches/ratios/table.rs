//! The two Markdown tables.

use crate::measure::Ratio;

/// What a ratio is held to. One that misses it is marked.
#[derive(Clone, Copy)]
pub(crate) enum Limit {
    AtMost(f64),
    AtLeast(f64),
}

/// A row of the first table, before it is measured.
pub(crate) struct Row<'a> {
    pub work: &'a str,
    pub against: &'a str,
    pub limit: Limit,
}

impl Row<'_> {
    pub(crate) fn print(&self, ratio: &Ratio) {
        let Self { work, against, .. } = self;
        let value = ratio.value();
        let miss = match self.limit {
            Limit::AtMost(most) if value > most => format!(", **above {most}**"),
            Limit::AtLeast(least) if value < least => format!(", **below {least}**"),
            _ => String::new(),
        };
        let amounts = ratio.amounts();
        println!("| {work} | {against} | {value:.2}x{miss} | {amounts} |");
    }
}

pub(crate) fn print_work_header() {
    println!("| Work | Against | Ratio | Amounts |");
    println!("|---|---|---|---|");
}

pub(crate) fn print_shape_header() {
    println!();
    println!("| Shape, with ten times the input | Ratio | Times |");
    println!("|---|---|---|");
}

pub(crate) fn print_shape(name: &str, ratio: &Ratio) {
    println!("| {name} | {:.1}x | {} |", ratio.value(), ratio.amounts());
}
