//! What an inlined function's accesses may overlap. What held for one call must not be claimed across two.

use super::argument_attr;
use crate::dialect::{self as llvm, AliasScope, AliasScopeDomain, PtrType};
use terrace_ir::prelude::*;

const SCOPES: &str = "alias_scopes";
const OTHER_SCOPES: &str = "noalias_scopes";

pub fn adapt(b: &mut Builder, call: Op, callee: &Body, copy: Region) {
    let ops: Vec<Op> = copy.walk(b).collect();
    renew_scopes(b, &ops);
    let accesses: Vec<Op> = ops.iter().copied().filter(|op| op.def(b).slot_named(SCOPES).is_some()).collect();
    scope_arguments(b, callee, copy, &ops, &accesses);
    for list in [SCOPES, OTHER_SCOPES, "access_groups"] {
        let of_call = listed(b, call, list);
        accesses.iter().for_each(|&access| append(b, access, list, &of_call));
    }
}

fn listed(ir: &Body, op: Op, list: &str) -> Vec<Attr> {
    op.attr(ir, list).and_then(|list| list.as_array(ir)).unwrap_or_default().into()
}

fn append(ir: &mut Body, op: Op, list: &str, more: &[Attr]) {
    if !more.is_empty() {
        let all = Attr::array(ir, [&listed(ir, op, list), more].concat());
        op.set_attr(ir, list, all);
    }
}

/// Gives the copy scopes and domains of its own.
fn renew_scopes(b: &mut Builder, ops: &[Op]) {
    let (cx, mut domains, mut scopes) = (b.cx, HashMap::default(), HashMap::default());
    let mut renewed = |old: Attr| {
        let Some(scope) = old.cast::<AliasScope>(cx) else { return old };
        *scopes.entry(old).or_insert_with(|| {
            let (old, fresh) = (scope.domain(cx), || Attr::distinct(cx, Attr::UNIT));
            let domain =
                *domains.entry(*old).or_insert_with(|| AliasScopeDomain::new(cx, fresh(), old.description(cx)));
            *AliasScope::new(cx, fresh(), domain, scope.description(cx))
        })
    };
    for &op in ops {
        for list in [SCOPES, OTHER_SCOPES].into_iter().filter(|list| op.attr(b, list).is_some()).collect::<Vec<_>>() {
            let new = Attr::array(cx, listed(b, op, list).into_iter().map(&mut renewed).collect::<Vec<_>>());
            op.set_attr(b, list, new);
        }
        if let Some(scope) = op.attr(b, "scope").filter(|_| op.is::<llvm::NoAliasScopeDecl>(b)) {
            op.set_attr(b, "scope", renewed(scope));
        }
    }
}

/// Turns each `noalias` argument into a scope.
fn scope_arguments(b: &mut Builder, callee: &Body, copy: Region, ops: &[Op], accesses: &[Op]) {
    let (cx, entry) = (b.cx, copy.entry(b));
    let domain = AliasScopeDomain::new(cx, Attr::distinct(cx, Attr::UNIT), None);
    let arguments = entry.arguments(b).into_iter().enumerate();
    let scopes: Vec<(Value, AliasScope)> = arguments
        .filter(|&(index, _)| argument_attr(callee, index, "llvm.noalias").is_some())
        .map(|(_, argument)| (argument, AliasScope::new(cx, Attr::distinct(cx, Attr::UNIT), domain, None)))
        .collect();
    if scopes.is_empty() {
        return;
    }
    scopes.iter().for_each(|&(_, scope)| _ = llvm::NoAliasScopeDecl::build(b, scope));
    // A call can reach what has been stored or handed out, without being given it.
    let escaped = objects(b, ops.iter().flat_map(|&op| leaked_by(b, op)).collect());
    for &access in accesses {
        let (mut reached, is_call) = (objects(b, access.operands(b).into()), access.is::<llvm::Call>(b));
        let is_known = |value: &Value| match value.defining_op(b) {
            Some(op) => op.is::<llvm::Alloca>(b) || op.has(b, Traits::Constant),
            None => value.block(b) == Some(entry),
        };
        if !reached.iter().all(is_known) {
            continue;
        }
        reached.extend(escaped.iter().filter(|_| is_call));
        let (own, others): (Vec<&(Value, AliasScope)>, Vec<_>) =
            scopes.iter().partition(|scope| reached.contains(&scope.0));
        let attrs = |scopes: &[&(Value, AliasScope)]| scopes.iter().map(|scope| *scope.1).collect::<Vec<_>>();
        append(b, access, OTHER_SCOPES, &attrs(&others));
        if !is_call && own.len() == reached.len() {
            append(b, access, SCOPES, &attrs(&own));
        }
    }
}

/// Whether the op's result points into what one of its pointers does.
fn derives(ir: &Body, op: Op) -> bool {
    op.is::<llvm::Gep>(ir) || op.is::<llvm::Select>(ir) || op.is::<llvm::AddrSpaceCast>(ir)
}

fn leaked_by(ir: &Body, op: Op) -> Values {
    let only_accesses = op.def(ir).mnemonic().starts_with("intr.mem") || op.is::<llvm::Load>(ir);
    match op.operands(ir) {
        [stored, ..] if op.is::<llvm::Store>(ir) => Values::from_slice(&[*stored]),
        [_, stored @ ..] if op.is::<llvm::AtomicRmw>(ir) || op.def(ir).mnemonic() == "cmpxchg" => stored.into(),
        _ if only_accesses || derives(ir, op) || op.has(ir, Traits::Terminator) => Values::new(),
        all => all.into(),
    }
}

/// Where the pointers among these values may come from.
fn objects(ir: &Body, mut pending: Values) -> HashSet<Value> {
    let (mut seen, mut found) = (HashSet::default(), HashSet::default());
    while let Some(value) = pending.pop() {
        match value.def(ir) {
            _ if !value.ty(ir).is::<PtrType>(ir) || !seen.insert(value) => {}
            ValueDef::Result(op, _) if derives(ir, op) => pending.extend_from_slice(op.operands(ir)),
            ValueDef::Argument(block, index) if !block.is_entry(ir) => {
                for (branch, successor) in block.incoming(ir) {
                    match branch.forwarded(ir, successor).and_then(|values| values.get(index)) {
                        Some(&passed) => pending.push(passed),
                        None => _ = found.insert(value),
                    }
                }
            }
            _ => _ = found.insert(value),
        }
    }
    found
}
