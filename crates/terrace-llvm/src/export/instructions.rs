//! The instructions that neither branch nor call.

use super::types::address_space;
use super::{Exporter, flags, inherent, joined, quoted};
use crate::dialect::spelling::Intrinsic;
use crate::dialect::*;
use terrace_ir::dialect::AttrField;
use terrace_ir::prelude::*;

/// The words between an instruction's name and its operands, each after a space.
pub(super) fn modifiers(ir: &Body, op: Op) -> String {
    let words = [
        ("isExact", "exact"),
        ("isDisjoint", "disjoint"),
        ("nonNeg", "nneg"),
        ("inalloca", "inalloca"),
        ("weak", "weak"),
        ("volatile_", "volatile"),
    ];
    let is_modifier = |name: &str| name.ends_with("Flags") || words.iter().any(|word| word.0 == name);
    let is_default =
        |(field, slot): (&AttrField, &Option<Attr>)| !field.is_significant(ir, *slot) || !is_modifier(field.name);
    if op.def(ir).attrs.iter().zip(op.slots(ir)).all(is_default) {
        return String::new();
    }
    let is_float = |ty: Type| Reals.accepts(ir, flattened(ir, ty).0);
    let takes_liberties = op.is::<FCmp>(ir) || op.result_types(ir).into_iter().any(is_float);
    let sets = [
        inherent::<Overflow>(ir, op, "overflowFlags").map(|set| set.to_string()),
        inherent::<NoWrap>(ir, op, "noWrapFlags").map(|set| set.to_string()),
        inherent::<FastMath>(ir, op, "fastmathFlags").filter(|_| takes_liberties).map(|set| set.to_string()),
    ];
    let sets = sets
        .into_iter()
        .flatten()
        .filter(|set| set != "none")
        .map(|set| format!(" {}", set.replace(',', "").replace('|', " ")));
    flags(ir, op, &words) + &sets.collect::<String>()
}

/// The scope and the orderings of an atomic op, and then the alignment of any.
fn ordering_and_alignment(ir: &Body, op: Op) -> Result<String> {
    let mut text =
        inherent::<Str>(ir, op, "syncscope").map(|scope| format!(" syncscope({})", quoted(scope))).unwrap_or_default();
    let orderings =
        ["ordering", "success_ordering", "failure_ordering"].map(|name| inherent::<AtomicOrdering>(ir, op, name));
    text.extend(
        orderings
            .into_iter()
            .flatten()
            .filter(|&case| case != AtomicOrdering::NotAtomic)
            .map(|case| format!(" {case}")),
    );
    if let Some(bytes) = inherent::<I64>(ir, op, "alignment").filter(|&bytes| bytes != 0) {
        ensure!(
            (bytes as u64).is_power_of_two() && bytes <= 1 << 32,
            "needs an alignment that is a power of two, up to 2^32"
        );
        text += &format!(", align {bytes}");
    }
    Ok(text)
}

/// The dialect puts an underscore before the keywords that C++ has too.
fn keyword(case: impl ToString) -> String {
    case.to_string().trim_start_matches('_').into()
}

impl Exporter<'_> {
    pub(super) fn instruction(&mut self, ir: &Body, op: Op) -> Result<String> {
        let def = op.def(ir);
        if let Some(intrinsic) = def.extension::<Intrinsic>() {
            return self.intrinsic(ir, op, intrinsic);
        }
        let (name, operands, mut modifiers) = (def.mnemonic(), op.operands(ir), modifiers(ir, op));
        if self.options.is_portable && matches!(name, "or" | "zext" | "uitofp" | "trunc" | "getelementptr") {
            modifiers = if modifiers.contains("inbounds") { " inbounds".into() } else { String::new() };
        }
        let result = op.result_types(ir).first().map(|&ty| self.ty(ty)).transpose()?.unwrap_or_default();
        let atomic = || match inherent::<AtomicOrdering>(ir, op, "ordering") {
            Some(AtomicOrdering::NotAtomic) | None => "",
            Some(_) => " atomic",
        };
        let rest = match name {
            "call" | "call_intrinsic" => return self.call(ir, op),
            "inline_asm" => return self.inline_assembly(ir, InlineAsm::wrap(op)),

            "fence" => return Ok(format!("fence{}", ordering_and_alignment(ir, op)?)),
            "load" | "store" => {
                let (ty, operands) = (
                    if name == "load" { format!("{result}, ") } else { String::new() },
                    self.typed_list(ir, operands)?,
                );
                return Ok([name, atomic(), &modifiers, " ", &ty, &operands, &ordering_and_alignment(ir, op)?].concat());
            }
            "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "and" | "or" | "xor" | "shl" | "lshr"
            | "ashr" | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" => self.pair(ir, op)?,
            "icmp" => format!("{} {}", ICmp::wrap(op).predicate(ir), self.pair(ir, op)?),
            "fcmp" => format!("{} {}", keyword(FCmp::wrap(op).predicate(ir)), self.pair(ir, op)?),
            "trunc" | "sext" | "zext" | "sitofp" | "uitofp" | "fptosi" | "fptoui" | "fpext" | "fptrunc"
            | "ptrtoint" | "inttoptr" | "addrspacecast" | "bitcast" => {
                format!("{} to {result}", self.typed(ir, operands[0])?)
            }
            "fneg" | "freeze" | "select" | "extractelement" | "insertelement" => self.typed_list(ir, operands)?,
            "extractvalue" | "insertvalue" => {
                let position = inherent::<I64Array>(ir, op, "position").unwrap_or_default();
                ensure!(!position.is_empty(), "needs a position");
                let append = |text: String, &index: &i64| text + ", " + itoa::Buffer::new().format(index);
                position.iter().fold(self.typed_list(ir, operands)?, append)
            }
            "shufflevector" => {
                format!("{}, {}", self.typed_list(ir, operands)?, self.shuffle_mask(ir, ShuffleVector::wrap(op))?)
            }
            "alloca" => self.alloca(ir, Alloca::wrap(op))?,
            "getelementptr" => self.address(ir, Gep::wrap(op))?,
            "atomicrmw" => {
                let kind = keyword(AtomicRmw::wrap(op).bin_op(ir));
                format!("{kind} {}{}", self.typed_list(ir, operands)?, ordering_and_alignment(ir, op)?)
            }
            "cmpxchg" => self.typed_list(ir, operands)? + &ordering_and_alignment(ir, op)?,
            "va_arg" => format!("{}, {result}", self.typed(ir, operands[0])?),
            "landingpad" => {
                let mut text = format!("{result}{}", flags(ir, op, &[("cleanup", "cleanup")]));
                for &clause in operands {
                    text += if clause.ty(ir).is::<ArrayType>(ir) { " filter " } else { " catch " };
                    text += &self.typed(ir, clause)?;
                }
                text
            }
            _ => bail!("cannot be inside a function"),
        };
        Ok(String::with_capacity(name.len() + modifiers.len() + 1 + rest.len()) + name + &modifiers + " " + &rest)
    }

    /// Two operands, with their type once.
    fn pair(&mut self, ir: &Body, op: Op) -> Result<String> {
        let mut text = self.typed(ir, op.operand(ir, 0))? + ", ";
        self.push_value(&mut text, ir, op.operand(ir, 1)).map(|()| text)
    }

    fn shuffle_mask(&mut self, ir: &Body, op: ShuffleVector) -> Result<String> {
        let (mask, ty) = (op.mask(ir), self.ty(op.res(ir).ty(ir).with_element(ir, Type::I32))?);
        if mask.iter().all(|&lane| lane == 0) {
            return Ok(format!("{ty} zeroinitializer"));
        }
        let count = 2 * op.v1(ir).ty(ir).shape(ir)[0];
        let lanes = joined(mask.iter().map(|&lane| match lane {
            ..0 => Ok("i32 poison".into()),
            _ if lane < count => Ok(format!("i32 {lane}")),
            _ => Err(error!("picks lane {lane}, but its operands have {count}")),
        }))?;
        Ok(format!("{ty} <{lanes}>"))
    }

    fn alloca(&mut self, ir: &Body, op: Alloca) -> Result<String> {
        let space = op.res(ir).ty(ir).cast::<PtrType>(ir).map_or(0, |pointer| pointer.address_space(ir));
        let (ty, count, alignment) =
            (self.ty(op.elem_type(ir))?, self.typed(ir, op.array_size(ir))?, ordering_and_alignment(ir, *op)?);
        Ok(format!("{ty}, {count}{alignment}{}{}", if space == 0 { "" } else { "," }, address_space(space)))
    }

    fn address(&mut self, ir: &Body, op: Gep) -> Result<String> {
        let mut text = format!("{}, {}", self.ty(op.elem_type(ir))?, self.typed(ir, op.base(ir))?);
        for index in op.indices(ir) {
            text += &match index {
                GepIndex::Constant(constant) => format!(", i32 {constant}"),
                GepIndex::Value(value) => format!(", {}", self.typed(ir, value)?),
            };
        }
        Ok(text)
    }
}
