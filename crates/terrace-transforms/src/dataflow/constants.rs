//! `sccp`.

use super::solver::{Fact, solve};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Replaces the values that are constant on each path that can run, also across calls of private functions.
    pub static SCCP = "sccp" on any, run
}

fn run(pass: &mut PassContext) -> Result<()> {
    solve::<Constant>(pass, |pass, facts| facts.replace_constants(pass.cx, pass.ir));
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
struct Constant(Option<Attr>);

impl Fact for Constant {
    fn unknown(_: &Body, _: Value) -> Self {
        Self(None)
    }

    fn join(&self, other: &Self) -> Self {
        Self(self.0.filter(|_| self == other))
    }

    fn constant(&self, _: &Context, _: Type) -> Option<Attr> {
        self.0
    }

    fn results(ir: &mut Body, op: Op, operands: &[Self]) -> Option<Vec<Self>> {
        if let Some(attr) = op.constant_value(ir) {
            return Some(vec![Self(Some(attr))]);
        }
        op.def(ir).fold?;
        let assumed: Vec<_> =
            op.operands(ir).iter().zip(operands).filter_map(|(&value, it)| Some((value, it.0?))).collect();
        // A fold may change its op, and what is assumed may yet prove false.
        let (cx, trial) = (ir.context(), ir.copy_op(None, op, Point::Before(op), &mut Mapping::default()));
        let mut folder = Folder::new(&cx, ir).assuming(&assumed);
        let first = trial.fold(&mut folder);
        let folded = if first == Some(Folded::InPlace) { trial.fold(&mut folder) } else { first };
        let fact = |folded: Folded| match folded {
            Folded::Attr(attr) => Self(Some(attr)),
            Folded::Value(value) => Self(folder.constant(value)),
            Folded::Each(_) | Folded::InPlace => Self(None),
        };
        let facts = folded.map(|folded| match folded {
            Folded::Each(each) => each.into_iter().map(fact).collect(),
            one => vec![fact(one)],
        });
        trial.erase(ir);
        facts
    }
}
