//! `i32 terrace.entry(context, arguments, results)`, where each slot points at a scalar or at a memref's descriptor.

use super::{ENTRY, Marked, load_members, member};
use crate::dialect::{self as llvm, FuncType};
use terrace_ir::prelude::*;

pub fn wrapper(cx: &Context, marked: &Marked) -> Body {
    let (pointer, count) = (llvm::ptr(cx), marked.results.len());
    let slot = |b: &mut Builder, slots: Value, index: usize| {
        let address = member(b, llvm::array_of(cx, 0, pointer), slots, index);
        llvm::load(b, pointer, address)
    };
    llvm::Func::define(cx, marked.loc, ENTRY, FuncType::of(cx, &[pointer; 3], Some(Type::I32)), |b, given| {
        let mut arguments = vec![given[0]];
        for (index, (_, parts)) in marked.inputs.iter().enumerate() {
            let address = slot(b, given[1], index);
            arguments.extend(load_members(b, parts, address));
        }
        let packed = llvm::call(b, marked.name, &arguments, marked.returned);
        for (index, packed) in packed.into_iter().cycle().take(count).enumerate() {
            let result = if count == 1 { packed } else { llvm::extractvalue(b, packed, &[index as i64]) };
            let address = slot(b, given[2], index);
            llvm::Store::build(b, result, address);
        }
        let status = llvm::load(b, Type::I32, given[0]);
        llvm::Return::build(b, Some(status));
    })
}
