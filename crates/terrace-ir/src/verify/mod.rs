//! Checks that IR is well formed: first each op against its declaration, outside in, and then dominance.

mod fields;
mod traits;

pub(crate) use fields::inputs;

use crate::body::Outline;
use crate::dialect::{OpDef, Traits};
use crate::{Block, Body, Dominance, Op, Result, Symbols, ensure, error};
use rayon::prelude::*;

/// Verifies a body and those nested in it, and returns the first error. `symbols` are those that its root can see.
pub fn verify(ir: &Body, symbols: &Symbols) -> Result<()> {
    verify_in(ir, symbols, None)
}

fn verify_in(ir: &Body, symbols: &Symbols, parent: Option<&'static OpDef>) -> Result<()> {
    let (mut verifier, is_large) = (Verifier { ir, nested: Vec::new() }, ir.is_large());
    let mut ops = || verifier.op(ir.root(), symbols, parent);
    let (fields, uses) = if is_large { rayon::join(ops, || dominance(ir)) } else { (ops(), dominance(ir)) };
    fields.and(uses)?;
    let check = |(body, symbols, parent): &Nested| crate::with_stack(|| verify_in(body, symbols, Some(parent))).err();
    let error = match is_large && verifier.nested.len() > 1 {
        true => verifier.nested.par_iter().find_map_first(check),
        false => verifier.nested.iter().find_map(check),
    };
    error.map_or(Ok(()), Err)
}

/// A body that is still to be verified, the symbols that it sees, and the op that holds it.
type Nested<'a> = (&'a Body, Symbols, &'static OpDef);

struct Verifier<'a> {
    ir: &'a Body,
    nested: Vec<Nested<'a>>,
}

impl Verifier<'_> {
    fn op(&mut self, op: Op, symbols: &Symbols, parent: Option<&'static OpDef>) -> Result<()> {
        let (ir, def) = (self.ir, op.def(self.ir));
        let blame = |error| op.blame(ir, error);
        let outline = Outline::of(ir, op);
        if !outline.as_ref().is_some_and(|outline| ir.0.sound_outlines.contains(outline)) {
            fields::of_outline(ir, op).and_then(|()| traits::of_types(ir, op)).map_err(blame)?;
            outline.into_iter().for_each(|outline| _ = ir.0.sound_outlines.intern(outline));
        }
        fields::of_control(ir, op).map_err(blame)?;
        traits::of_place(ir, op, parent).map_err(blame)?;
        def.verify.iter().try_for_each(|check| check(op, ir)).map_err(blame)?;
        fields::inferred_types(ir, op).map_err(blame)?;
        if !op.regions(ir).is_empty() {
            crate::with_stack(|| self.regions(op, symbols))?;
        }
        def.verify_regions.iter().try_for_each(|check| check(op, ir)).map_err(blame)?;
        def.verify_symbols.map_or(Ok(()), |check| check(op, ir, symbols)).map_err(blame)
    }

    fn regions(&mut self, op: Op, symbols: &Symbols) -> Result<()> {
        let (ir, def) = (self.ir, op.def(self.ir));
        let own = def.has(Traits::SymbolTable).then(|| symbols.inside(ir, op));
        let symbols = own.as_ref().unwrap_or(symbols);
        for block in op.regions(ir).iter().flat_map(|region| region.blocks(ir)) {
            block_shape(ir, op, block).map_err(|error| op.blame(ir, error))?;
            match op == ir.root() && block.next(ir).is_none() && ir.is_large() {
                true => self.ops_in_parallel(&block.ops(ir).collect::<Vec<_>>(), symbols, def)?,
                false => self.ops(block.ops(ir), symbols, def)?,
            }
            block_end(ir, op, block)?;
        }
        traits::after_regions(ir, op, symbols).map_err(|error| op.blame(ir, error))
    }

    fn ops(&mut self, ops: impl Iterator<Item = Op>, symbols: &Symbols, parent: &'static OpDef) -> Result<()> {
        for op in ops {
            match op.nested(self.ir) {
                Some(body) => self.nested.push((body, symbols.clone(), parent)),
                None => self.op(op, symbols, Some(parent))?,
            }
        }
        Ok(())
    }

    fn ops_in_parallel(&mut self, ops: &[Op], symbols: &Symbols, parent: &'static OpDef) -> Result<()> {
        const RUNS: usize = 32;
        let ir = self.ir;
        let check = |ops: &[Op]| {
            let mut helper = Verifier { ir, nested: Vec::new() };
            helper.ops(ops.iter().copied(), symbols, parent).map(|()| helper.nested)
        };
        for nested in ops.par_chunks(ops.len() / RUNS + 1).map(check).collect::<Vec<_>>() {
            self.nested.extend(nested?);
        }
        Ok(())
    }
}

fn needs_terminator(ir: &Body, op: Op, block: Block) -> bool {
    let is_only_block = block.is_entry(ir) && block.next(ir).is_none();
    !(is_only_block && (op.has(ir, Traits::NoTerminator) || !op.is_registered(ir)))
}

fn block_shape(ir: &Body, op: Op, block: Block) -> Result<()> {
    ensure!(!block.is_entry(ir) || block.incoming(ir).next().is_none(), "has a branch to the first block of a region");
    ensure!(
        block.first_op(ir).is_some() || !needs_terminator(ir, op, block),
        "has an empty block, which needs a terminator"
    );
    Ok(())
}

fn block_end(ir: &Body, op: Op, block: Block) -> Result<()> {
    match block.last_op(ir) {
        Some(last) if block.terminator(ir).is_none() && needs_terminator(ir, op, block) => {
            Err(last.error(ir, "ends its block, but is not a terminator"))
        }
        _ => Ok(()),
    }
}

fn dominance(ir: &Body) -> Result<()> {
    let mut dominance = Dominance::default();
    for op in ir.root().walk(ir) {
        let block = op.block(ir);
        for (index, &operand) in op.operands(ir).iter().enumerate() {
            let is_local = || operand.defining_op(ir).is_none_or(|from| from.is_before(ir, op));
            if block.is_some() && operand.block(ir) == block && is_local() {
                continue;
            }
            if operand.is_erased(ir) {
                return Err(op.error(ir, format!("has as operand {index} a value that was erased")));
            }
            if !dominance.is_available(ir, operand, op) && block.is_some_and(|block| dominance.is_reachable(ir, block))
            {
                let error = op.blame(ir, error!("uses operand {index} where its definition does not dominate"));
                return Err(error.note(operand.loc(ir), "it is defined here"));
            }
        }
    }
    Ok(())
}
