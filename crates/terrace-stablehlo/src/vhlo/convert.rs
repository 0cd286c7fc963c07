//! Between the ops of VHLO and those of `stablehlo` and `func`.

use super::fields::{self, Fields};
use super::ops::{self, Versioned};
use super::spelling::Speller;
use terrace_dialects::{arith, func};
use terrace_ir::builtin::{self, Module, UnrealizedConversionCast};
use terrace_ir::dialect::DialectDef;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Spells a program of StableHLO in the newest version of VHLO.
    pub static LEGALIZE_TO_VHLO = "stablehlo-legalize-to-vhlo" on module,
        |pass: &mut PassContext| pass.each_body(|pass| respell(pass, Speller::writing(pass.cx), write))
}

pass! {
    /// Spells VHLO of any version as StableHLO.
    pub static LEGALIZE_TO_STABLEHLO = "vhlo-legalize-to-stablehlo" on module,
        |pass: &mut PassContext| pass.each_body(|pass| respell(pass, Speller::reading(pass.cx), read))
}

/// The ops of a body, without the stubs of those that have their own.
pub fn own_ops(ir: &Body) -> Vec<Op> {
    ir.root().walk(ir).filter(|op| op.nested(ir).is_none()).collect()
}

/// Puts in the place of `op` one of another kind, with the same operands and regions.
pub fn replace(cx: &Context, ir: &mut Body, op: Op, mut state: OpState) {
    if op == ir.root() {
        return ir.replace_root(state);
    }
    state.operands = op.operands(ir).into();
    state.result_types = op.result_types(ir);
    for index in 0..op.regions(ir).len() {
        let region = Region::create(ir);
        op.region(ir, index).move_blocks_to(ir, region, None);
        state.regions.push(region);
    }
    let results = Builder::before(cx, ir, op).create(state).results(ir);
    op.replace(ir, &results);
}

type Respell = fn(&Body, Op, &mut Speller) -> Result<Option<OpState>>;

fn respell(pass: &mut PassContext, mut speller: Speller, new_op: Respell) -> Result<()> {
    let ir = &mut *pass.ir;
    let ops = own_ops(ir);
    // Each op is read before any type changes.
    let states = ops.iter().map(|&op| new_op(ir, op, &mut speller).map_err(|error| op.blame(ir, error)));
    for (op, state) in ops.iter().copied().zip(states.collect::<Result<Vec<_>>>()?) {
        let blocks = op.regions(ir).iter().flat_map(|region| region.blocks(ir));
        for value in blocks.flat_map(|block| block.arguments(ir)).chain(op.results(ir)).collect::<Values>() {
            value.set_type(ir, speller.ty(value.ty(ir)).map_err(|error| op.blame(ir, error))?);
        }
        state.into_iter().for_each(|state| replace(pass.cx, ir, op, state));
    }
    // An artifact has casts around the ops of other dialects.
    for cast in ir.root().find_all::<UnrealizedConversionCast>(ir) {
        let inputs = cast.inputs(ir);
        if ir.types_of(&inputs) == cast.result_types(ir) && inputs != cast.outputs(ir) {
            cast.replace(ir, &inputs);
        }
    }
    Ok(())
}

fn write(ir: &Body, op: Op, speller: &mut Speller) -> Result<Option<OpState>> {
    let dialect = op.def(ir).dialect;
    if op.is::<Module>(ir) || dialect == &super::DIALECT {
        return Ok(None);
    }
    let is_tensor_constant = op.is::<arith::Constant>(ir) && op.result(ir, 0).ty(ir).is_tensor(ir);
    let is_covered =
        is_tensor_constant || dialect == &crate::DIALECT || dialect == &func::DIALECT && !op.is::<func::Constant>(ir);
    let Some(def) = ops::versions(op.def(ir).mnemonic()).last().filter(|_| is_covered) else {
        let error = error!("is no op of StableHLO, so no portable artifact can hold it");
        return Err(match dialect.name {
            name @ ("chlo" | "shape") => error.help(format!("run --{name}-legalize-to-stablehlo first")),
            _ if dialect == &builtin::DIALECT => error.help("run --reconcile-unrealized-casts first"),
            _ => error,
        });
    };
    let (mut state, stated) = (OpState::new(def, op.loc(ir)), fields::flatten(ir, op));
    let rank = fields::window_rank(ir, &stated, op.operands(ir).first().map(|operand| operand.ty(ir)));
    let stated = stated.into_iter().filter(|&(name, _)| name != "channel_type" || def.slot_named(name).is_some());
    let named = stated.map(|(name, attr)| (Name::new(ir, name), attr)).chain(op.discardable_attrs(ir).iter().copied());
    state.add_attrs(ir, named.map(|(name, attr)| Ok((name, speller.attr(attr)?))).collect::<Result<Vec<_>>>()?);
    for (slot, field) in state.slots.iter_mut().zip(def.attrs).filter(|(slot, _)| slot.is_none()) {
        *slot = fields::default(ir, field.name, rank).map(|attr| speller.attr(attr)).transpose()?;
    }
    Ok(Some(state))
}

fn read(ir: &Body, op: Op, speller: &mut Speller) -> Result<Option<OpState>> {
    let Some(Versioned { of, .. }) = op.def(ir).extension() else { return Ok(None) };
    let leaves_function = *of == "return" && op.parent(ir).is_some_and(|parent| parent.has(ir, Traits::OwnsBody));
    let dialect: &DialectDef =
        if leaves_function || ["func", "call"].contains(of) { &func::DIALECT } else { &crate::DIALECT };
    let def = dialect.ops().find(|def| def.mnemonic() == *of).expect("each op is a version of one that exists");
    let stated =
        op.inherent_attrs(ir).map(|(name, attr)| Ok((name, speller.attr(attr)?))).collect::<Result<Fields>>()?;
    let mut state = OpState::new(def, op.loc(ir));
    for (slot, field) in state.slots.iter_mut().zip(def.attrs) {
        *slot = fields::gather(ir, &stated, field)?;
    }
    let other = |&(name, attr): &(Name, Attr)| {
        let (attr, slot) = (speller.attr(attr)?, def.slot_named(name.text(ir)));
        Ok((name, slot.map_or(attr, |slot| fields::fitted(ir, &def.attrs[slot], attr))))
    };
    state.add_attrs(ir, op.discardable_attrs(ir).iter().map(other).collect::<Result<Vec<_>>>()?);
    Ok(Some(state))
}
