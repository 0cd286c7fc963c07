//! Checks an op's operands, results, attributes, regions and successors against its declaration.

use crate::dialect::{Arity, Bindings, BlockCount, Presence, ValueField};
use crate::{Body, Op, Result, Type, Types, bail, ensure, error};

/// What the op's [outline](crate::body::Outline) decides.
pub(super) fn of_outline(ir: &Body, op: Op) -> Result<()> {
    if !op.is_registered(ir) {
        return Ok(());
    }
    let def = op.def(ir);
    attrs(ir, op)?;
    counts(ir, op, "operands", def.operands, op.operands(ir).len(), def.operand_segments)?;
    counts(ir, op, "results", def.results, op.result_count(ir), def.result_segments)?;
    types(ir, op, def.operands.len() + def.results.len())
}

/// The rest: its regions and successors.
#[inline]
pub(super) fn of_control(ir: &Body, op: Op) -> Result<()> {
    let def = op.def(ir);
    let counts = def.regions.len() + def.successors.len() + op.regions(ir).len() + op.successor_count(ir);
    if counts == 0 || !op.is_registered(ir) { Ok(()) } else { regions(ir, op).and_then(|()| successors(ir, op)) }
}

/// What must hold before an op's result types can be inferred.
pub(crate) fn inputs(ir: &Body, op: Op) -> Result<()> {
    let def = op.def(ir);
    attrs(ir, op)?;
    counts(ir, op, "operands", def.operands, op.operands(ir).len(), def.operand_segments)?;
    types(ir, op, def.operands.len())?;
    regions(ir, op)
}

#[inline]
pub(super) fn inferred_types(ir: &Body, op: Op) -> Result<()> {
    op.def(ir).infer.map_or(Ok(()), |infer| agree_with(ir, op, infer(op, ir)?))
}

fn agree_with(ir: &Body, op: Op, inferred: Types) -> Result<()> {
    let (def, actual) = (op.def(ir), op.result_types(ir));
    let agree = |(&a, &b): (&Type, &Type)| a == b || def.compatible.is_some_and(|compatible| compatible(ir, a, b));
    let all_agree = inferred.len() == actual.len() && inferred.iter().zip(&actual).all(agree);
    ensure!(all_agree, "must give {}, not {}", ir.show_types(&inferred), ir.show_types(&actual));
    Ok(())
}

fn attrs(ir: &Body, op: Op) -> Result<()> {
    for (field, slot) in op.def(ir).attrs.iter().zip(op.slots(ir)) {
        match *slot {
            None => ensure!(!matches!(field.presence, Presence::Required), "needs the attribute '{}'", field.name),
            Some(attr) => {
                ensure!(
                    (field.codec.accepts)(ir, attr),
                    "needs its '{}' to be {}, not {}",
                    field.name,
                    field.codec.summary,
                    attr.show(ir)
                );
            }
        }
    }
    Ok(())
}

fn counts(ir: &Body, op: Op, what: &str, groups: &[ValueField], total: usize, segments: Option<u8>) -> Result<()> {
    let allows = |group: &ValueField, size: i64| match group.arity {
        Arity::One => size == 1,
        Arity::Optional => size == 0 || size == 1,
        Arity::Variadic => size >= 0,
    };
    if let Some(sizes) = op.segments(ir, segments) {
        ensure!(sizes.len() == groups.len(), "has {} groups of {what}, but sizes for {}", groups.len(), sizes.len());
        if let Some((group, size)) = groups.iter().zip(sizes).find(|(group, size)| !allows(group, **size)) {
            bail!("cannot have {size} {what} for '{}'", group.name);
        }
        ensure!(sizes.iter().sum::<i64>() == total as i64, "has {total} {what}, but groups of the sizes {sizes:?}");
        return Ok(());
    }
    let fixed = groups.iter().filter(|group| group.arity == Arity::One).count();
    let open = groups.len() - fixed;
    ensure!(open > 0 || total == fixed, "needs {fixed} {what}, not {total}");
    ensure!(total >= fixed, "needs at least {fixed} {what}, not {total}");
    let share = (total - fixed) / open.max(1);
    let fits = share * open == total - fixed
        && groups.iter().all(|group| group.arity == Arity::One || allows(group, share as i64));
    ensure!(fits, "cannot have {total} {what}");
    Ok(())
}

/// Checks the types of the first `count` groups, operands first.
fn types(ir: &Body, op: Op, count: usize) -> Result<()> {
    let def = op.def(ir);
    let each_type = |check: &mut dyn FnMut(&ValueField, Type) -> Result<()>| {
        def.value_fields().take(count).try_for_each(|(field, group)| {
            op.group_range(ir, field).try_for_each(|position| check(group, op.member(ir, field, position).ty(ir)))
        })
    };
    let mut bindings = Bindings::new(def);
    each_type(&mut |group, ty| {
        if let Some(constraint) = def.constraint_of(&group.rule) {
            ensure!(
                constraint.accepts(ir, ty),
                "needs its '{}' to be {}, not {}",
                group.name,
                constraint.summary,
                ty.show(ir)
            );
        }
        bindings.observe(&group.rule, ty);
        Ok(())
    })?;
    each_type(&mut |group, ty| match bindings.implied(ir, &group.rule) {
        Some(implied) if implied != ty => {
            bail!("needs its '{}' to be {}, not {}", group.name, implied.show(ir), ty.show(ir))
        }
        None if bindings.contradicts(&group.rule) => bail!("has no type that its '{}' could be of", group.name),
        _ => Ok(()),
    })
}

/// Checks the number of regions or successors, of which the last field may be a list.
fn list_length(what: &str, actual: usize, declared: usize, last_is_list: bool) -> Result<()> {
    let fixed = declared - usize::from(last_is_list);
    ensure!(actual == fixed || last_is_list && actual > fixed, "needs {fixed} {what}, not {actual}");
    Ok(())
}

fn regions(ir: &Body, op: Op) -> Result<()> {
    let fields = op.def(ir).regions;
    list_length("regions", op.regions(ir).len(), fields.len(), fields.last().is_some_and(|last| last.variadic))?;
    for (index, region) in op.regions(ir).iter().enumerate() {
        let field = &fields[index.min(fields.len() - 1)];
        let needed = match (field.blocks, region.blocks(ir).take(2).count()) {
            (BlockCount::One, 0 | 2) => "exactly",
            (BlockCount::AtMostOne, 2) => "at most",
            (BlockCount::AtLeastOne, 0) => "at least",
            _ => continue,
        };
        bail!("needs {needed} one block in its region '{}'", field.name);
    }
    Ok(())
}

fn successors(ir: &Body, op: Op) -> Result<()> {
    let (fields, successors) = (op.def(ir).successors, op.successors(ir));
    list_length("successors", successors.len(), fields.len(), fields.last().is_some_and(|last| last.variadic))?;
    if let Some((operands, sizes)) = fields.last().and_then(|last| last.operands.zip(last.segments)) {
        let sizes = op.segments(ir, Some(sizes.index() as u8)).unwrap_or_default();
        let fits = sizes.len() == successors.len() + 1 - fields.len()
            && sizes.iter().all(|&size| size >= 0)
            && sizes.iter().sum::<i64>() == op.group_range(ir, operands).len() as i64;
        ensure!(fits, "cannot divide its operands among its successors as {sizes:?}");
    }
    for (index, block) in successors.into_iter().enumerate() {
        let Some(forwarded) = op.forwarded(ir, index) else { continue };
        let (passed, taken) = (ir.types_of(forwarded), block.argument_types(ir));
        if passed != taken {
            return Err(error!(
                "passes {} to successor {index}, which takes {}",
                ir.show_types(&passed),
                ir.show_types(&taken)
            ));
        }
    }
    Ok(())
}
