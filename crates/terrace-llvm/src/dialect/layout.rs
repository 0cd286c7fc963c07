//! What a `#dlti.dl_spec` may say about the dialect's types, and how LLVM spells such a layout.

use super::{PtrType, StructType, struct_of};
use terrace_dialects::dlti::{DataLayoutSpec, FunctionPointerAlignment, LaidOut};
use terrace_ir::prelude::*;

pub(super) fn numbers(cx: &Context, value: Attr) -> Option<Vec<i64>> {
    value
        .as_dense(cx)
        .filter(|dense| dense.ty().element(cx) == Type::I64 && dense.len(cx) <= 4)?
        .ints(cx)?
        .map(|number| number.to_i64())
        .collect()
}

fn check_alignments(required: i64, preferred: i64) -> Result<()> {
    ensure!(preferred >= required, "the preferred alignment cannot be less than the required one");
    Ok(())
}

impl LaidOut for PtrType {
    fn verify_layout(&self, cx: &Context, value: Attr) -> Result<()> {
        match numbers(cx, value).as_deref() {
            Some(&[_, required, preferred] | &[_, required, preferred, _]) => check_alignments(required, preferred),
            _ => {
                bail!("a pointer's layout is 3 or 4 i64s: its size, two alignments, and perhaps the width of its index")
            }
        }
    }
}

impl LaidOut for StructType {
    fn verify_layout(&self, cx: &Context, value: Attr) -> Result<()> {
        ensure!(
            **self == struct_of(cx, &[]),
            "only '!llvm.struct<()>' can have a layout, which is that of all structs"
        );
        match numbers(cx, value).as_deref() {
            Some(&[_]) => Ok(()),
            Some(&[required, preferred]) => check_alignments(required, preferred),
            _ => bail!("a struct's layout is 1 or 2 i64s: its required alignment, and perhaps a preferred one"),
        }
    }
}

/// The string for LLVM's `target datalayout`.
pub(crate) fn layout_string(cx: &Context, layout: DataLayoutSpec) -> Result<String> {
    let part = |key: Attr, value: Attr| match key.as_type(cx) {
        Some(ty) if ty.is_index() => Some(String::new()),
        Some(ty) => {
            let numbers: String = numbers(cx, value)?.iter().map(|number| format!(":{number}")).collect();
            let space = ty.cast::<PtrType>(cx).map(|pointer| format!("p{}", pointer.address_space(cx)));
            let number = ty.width(cx).map(|width| format!("{}{width}", if ty.is_float(cx) { 'f' } else { 'i' }));
            Some(space.or(number).or(ty.is::<StructType>(cx).then(|| "a".into()))? + &numbers)
        }
        None => named_part(cx, key.as_str(cx)?, value),
    };
    let parts = layout.entries(cx).into_iter().map(|entry| {
        let key = entry.key(cx);
        part(key, entry.value(cx))
            .ok_or_else(|| error!("has a data layout whose entry {} LLVM cannot spell", key.show(cx)))
    });
    let mut parts = parts.collect::<Result<Vec<_>>>()?;
    parts.retain(|part| !part.is_empty());
    Ok(parts.join("-"))
}

fn named_part(cx: &Context, key: &str, value: Attr) -> Option<String> {
    let numbered = |letter: char| {
        value.as_i64(cx).map(|number| if number == 0 { String::new() } else { format!("{letter}{number}") })
    };
    match key.strip_prefix("dlti.")? {
        "endianness" => Some(if value.as_str(cx)? == "big" { "E" } else { "e" }.into()),
        "mangling_mode" => Some(format!("m:{}", value.as_str(cx)?)),
        "alloca_memory_space" => numbered('A'),
        "program_memory_space" => numbered('P'),
        "global_memory_space" => numbered('G'),
        "stack_alignment" => numbered('S'),
        "default_memory_space" => Some(String::new()),
        "legal_int_widths" => {
            Some(format!("n{}", value.get::<I32Array>(cx)?.iter().map(i64::to_string).collect::<Vec<_>>().join(":")))
        }
        "function_pointer_alignment" => {
            let alignment = value.cast::<FunctionPointerAlignment>(cx)?;
            let kind = if alignment.function_dependent(cx) { 'n' } else { 'i' };
            Some(if alignment.alignment(cx) == 0 {
                String::new()
            } else {
                format!("F{kind}{}", alignment.alignment(cx))
            })
        }
        _ => None,
    }
}
