//! The ops of `nvvm`, each of which is a call of an intrinsic.

use super::calls::result_type;
use super::{Exporter, joined};
use crate::dialect::{self as llvm, ConstantRange};
use crate::nvvm::{self, IntrinsicArgument};
use terrace_ir::prelude::*;

/// The attributes of a kernel that hold numbers, and LLVM's names for them.
const BOUNDS: [(&str, &str); 6] = [
    ("nvvm.cluster_dim", "nvvm.cluster_dim"),
    ("nvvm.cluster_max_blocks", "nvvm.maxclusterrank"),
    ("nvvm.maxnreg", "nvvm.maxnreg"),
    ("nvvm.maxntid", "nvvm.maxntid"),
    ("nvvm.minctasm", "nvvm.minctasm"),
    ("nvvm.reqntid", "nvvm.reqntid"),
];

/// What a function says of the launches that it is for, each after a space.
pub(super) fn launch_bounds(ir: &Body, function: Op) -> String {
    let bound = |(ours, theirs): (&str, &str)| {
        let attr = function.attr(ir, ours)?;
        let numbers = attr.get::<I32Array>(ir).map(<[i64]>::to_vec).or(attr.as_i64(ir).map(|only| vec![only]))?;
        Some(format!(" \"{theirs}\"=\"{}\"", numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(",")))
    };
    BOUNDS.into_iter().filter_map(bound).collect()
}

impl Exporter<'_> {
    /// LLVM declares an intrinsic by itself, and finds the types for its name.
    pub(super) fn nvvm_call(&mut self, out: &mut String, ir: &Body, op: Op) -> Result<()> {
        let (name, arguments) = nvvm::intrinsic(ir, op)?;
        let arguments = joined(arguments.into_iter().map(|argument| match argument {
            IntrinsicArgument::Value(value) => self.typed(ir, value),
            IntrinsicArgument::Number(number) => Ok(format!("i32 {number}")),
        }))?;
        let (ty, mut range) = (result_type(ir, op), String::new());
        if let Some(known) = op.attr(ir, "range").and_then(|range| range.cast::<ConstantRange>(ir)) {
            range = format!(
                " range({}, {})",
                self.typed_constant(known.lower(ir), ty)?,
                self.constant(known.upper(ir), ty)?
            );
        }
        // Where the op gives a struct of one register, the intrinsic gives the register.
        let only = llvm::member(ir, ty, 0).filter(|_| llvm::member_count(ir, ty) == Some(1));
        let (returned, whole) = (self.ty(only.unwrap_or(ty))?, self.ty(ty)?);
        let call =
            format!("call{range} {returned} @llvm.nvvm.{name}({arguments}){}", self.instruction_metadata(ir, op)?);
        *out += &match op.results(ir).first().map(|result| format!("%v{}", result.id())) {
            None => format!("  {call}\n"),
            Some(result) if only.is_none() => format!("  {result} = {call}\n"),
            Some(result) => {
                format!("  {result}.0 = {call}\n  {result} = insertvalue {whole} poison, {returned} {result}.0, 0\n")
            }
        };
        Ok(())
    }
}
