//! Calls of functions, intrinsics and assembly text.

use super::instructions::modifiers;
use super::types::mangled;
use super::{Exporter, attributes, flags, inherent, joined, named, quoted};
use crate::dialect::spelling::{Intrinsic, Overload};
use crate::dialect::*;
use terrace_ir::dialect::Presence;
use terrace_ir::prelude::*;

/// The intrinsics that take any number of arguments, and how many they always take.
const VARIADIC_INTRINSICS: &[(&str, usize)] = &[
    ("llvm.experimental.deoptimize", 0),
    ("llvm.experimental.gc.statepoint", 5),
    ("llvm.experimental.guard", 1),
    ("llvm.experimental.patchpoint", 4),
    ("llvm.experimental.stackmap", 2),
    ("llvm.fake.use", 0),
    ("llvm.icall.branch.funnel", 0),
    ("llvm.localescape", 0),
];

/// An intrinsic's argument.
struct Argument {
    ty: Type,
    text: String,
}

fn tail_marker(kind: Option<TailCallKind>) -> String {
    kind.filter(|&kind| kind != TailCallKind::None).map(|kind| format!("{kind} ")).unwrap_or_default()
}

/// The type of the instruction for an op. LLVM's `coro.end` has lost the result that the op still has.
pub(super) fn result_type(ir: &Body, op: Op) -> Type {
    op.result_types(ir).first().copied().filter(|_| !op.is::<CoroEnd>(ir)).unwrap_or_else(|| *VoidType::new(ir))
}

impl Exporter<'_> {
    /// For `llvm.call`, `llvm.call_intrinsic`, and `llvm.invoke` up to its blocks.
    pub(super) fn call(&mut self, ir: &Body, op: Op) -> Result<String> {
        let (pointer, arguments) = pointer_and_arguments(ir, op);
        // LLVM declares an intrinsic by itself, and finds the types for its name.
        let name =
            inherent::<Str>(ir, op, "intrin").or(inherent::<FlatSymbolRef>(ir, op, "callee").map(|name| name.text(ir)));
        let callee = match pointer {
            Some(pointer) => self.value(ir, pointer)?,
            None => named('@', name.unwrap_or_default()),
        };
        let declared = || {
            let symbol = self.symbols.get(inherent::<FlatSymbolRef>(ir, op, "callee")?)?;
            symbol.attr(ir, "function_type")?.get::<SignatureAttr>(ir).filter(|ty| ty.is_variadic(ir))
        };
        let variadic = inherent::<SignatureAttr>(ir, op, "var_callee_type").or_else(declared).or_else(|| {
            let fixed =
                VARIADIC_INTRINSICS.iter().find(|intrinsic| name.is_some_and(|name| name.starts_with(intrinsic.0)))?.1;
            Some(FuncType::new(ir, result_type(ir, op), ir.types_of(arguments.get(..fixed)?).to_vec(), true))
        });
        let arguments = self.arguments(ir, op, "arg_attrs", &arguments)?;
        Ok(format!(
            "{}{}{}{}{} {} {callee}({arguments}){}{}",
            tail_marker(inherent::<TailCallKind>(ir, op, "TailCallKind")),
            if op.is::<Invoke>(ir) { "invoke" } else { "call" },
            modifiers(ir, op),
            attributes::calling_convention(ir, op),
            self.parameter_attributes(ir, op, "res_attrs", 0)?,
            self.ty(variadic.map_or_else(|| result_type(ir, op), Type::from))?,
            attributes::of_function(ir, op, self.options)?,
            self.bundles(ir, op)?,
        ))
    }

    fn arguments(&mut self, ir: &Body, op: Op, list: &str, values: &[Value]) -> Result<String> {
        joined(values.iter().enumerate().map(|(index, &value)| {
            let (ty, attributes) = (self.ty(value.ty(ir))?, self.parameter_attributes(ir, op, list, index)?);
            Ok(format!("{ty}{attributes} {}", self.value(ir, value)?))
        }))
    }

    fn bundles(&mut self, ir: &Body, op: Op) -> Result<String> {
        if op.attr(ir, "op_bundle_tags").is_none() {
            return Ok(String::new());
        }
        let bundles = bundles(ir, op)
            .into_iter()
            .map(|(tag, values)| Ok(format!("{}({})", quoted(tag), self.typed_list(ir, &values)?)));
        Ok(Some(joined(bundles)?)
            .filter(|list| !list.is_empty())
            .map(|list| format!(" [ {list} ]"))
            .unwrap_or_default())
    }

    pub(super) fn inline_assembly(&mut self, ir: &Body, op: InlineAsm) -> Result<String> {
        Ok(format!(
            "{}call {} asm{}{} {}, {}({})",
            tail_marker(Some(op.tail_call_kind(ir))),
            self.ty(result_type(ir, *op))?,
            flags(ir, *op, &[("has_side_effects", "sideeffect"), ("is_align_stack", "alignstack")]),
            if op.asm_dialect(ir) == Some(AsmDialect::Intel) { " inteldialect" } else { "" },
            quoted(op.asm_string(ir)),
            quoted(op.constraints(ir)),
            self.arguments(ir, *op, "operand_attrs", &op.operands(ir))?,
        ))
    }

    pub(super) fn intrinsic(&mut self, ir: &Body, op: Op, intrinsic: &Intrinsic) -> Result<String> {
        let (result, arguments) = (result_type(ir, op), self.intrinsic_arguments(ir, op, intrinsic)?);
        let mut name = format!("llvm.{}", intrinsic.name.unwrap_or(op.def(ir).mnemonic().trim_start_matches("intr.")));
        let was_plain = self.options.is_portable && (name.starts_with("llvm.stack") || name.starts_with("llvm.va_"));
        for overload in intrinsic.overloads.iter().filter(|_| !was_plain) {
            let ty = match *overload {
                Overload::Result => result,
                Overload::Member(index) => member_at(ir, result, &[index])?,
                Overload::Argument(index) => arguments[index].ty,
            };
            name.extend([".", &mangled(ir, ty)]);
        }
        let (callee, result) = (named('@', &name), self.ty(result)?);
        if !self.intrinsics.contains(&name) {
            if self.symbols.get(Name::new(ir, &name)).is_none() {
                let inputs = self.type_list(&arguments.iter().map(|argument| argument.ty).collect::<Types>())?;
                self.declarations.push(format!("declare {result} {callee}({inputs})\n"));
            }
            self.intrinsics.insert(name);
        }
        let arguments = joined(arguments.into_iter().enumerate().map(|(index, Argument { ty, text })| {
            Ok(format!("{}{} {text}", self.ty(ty)?, self.parameter_attributes(ir, op, "arg_attrs", index)?))
        }))?;
        let strict = if op.attr(ir, "fpExceptionBehavior").is_some() { " strictfp" } else { "" };
        Ok(format!("call{} {result} {callee}({arguments}){strict}{}", modifiers(ir, op), self.bundles(ir, op)?))
    }

    fn intrinsic_arguments(&mut self, ir: &Body, op: Op, intrinsic: &Intrinsic) -> Result<Vec<Argument>> {
        let def = op.def(ir);
        let required = def.attrs.iter().filter(|field| matches!(field.presence, Presence::Required));
        let names: Vec<&str> = match intrinsic.arguments {
            [] => def.operands.iter().map(|group| group.name).chain(required.map(|field| field.name)).collect(),
            listed => listed.to_vec(),
        };
        let argument = |name: &str| match def.operands.iter().position(|group| group.name == name) {
            Some(index) => match op.group(ir, Field::Operand(index as u8)).first() {
                Some(&value) => Ok(Argument { ty: value.ty(ir), text: self.value(ir, value)? }),
                None => Ok(Argument { ty: result_type(ir, op), text: "poison".into() }),
            },
            None => self.immediate(name, op.attr(ir, name).unwrap_or(Attr::UNIT)),
        };
        names.into_iter().map(argument).collect()
    }

    fn immediate(&mut self, name: &str, value: Attr) -> Result<Argument> {
        let cx = self.cx;
        let text = match (name, value.get::<RoundingMode>(cx), value.get::<ExceptionBehavior>(cx)) {
            ("roundingmode", Some(mode), _) => format!("!\"round.{mode}\""),
            ("fpExceptionBehavior", _, Some(behavior)) => format!("!\"fpexcept.{behavior}\""),
            ("scope", ..) => self.attr_list(&[value])?,
            _ => {
                // An alignment of 0 promises nothing, which LLVM spells as 1.
                let value = if name == "alignment" && value.as_i64(cx) == Some(0) { I32::make(cx, 1) } else { value };
                let ty = value.ty(cx).filter(|ty| !ty.is_index()).unwrap_or(Type::I64);
                return Ok(Argument { ty, text: self.constant(value, ty)? });
            }
        };
        Ok(Argument { ty: *MetadataType::new(cx), text })
    }
}
