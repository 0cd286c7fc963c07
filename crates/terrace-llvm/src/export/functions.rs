//! Functions, their blocks, and the branches between them. A block's arguments become `phi`s.

use super::constants::integer;
use super::symbols::{placement, reach, unnamed_address};
use super::types::with_ellipsis;
use super::{Exporter, attributes, joined, named, quoted};
use crate::dialect::*;
use std::fmt::Write;
use terrace_ir::prelude::*;

pub(super) fn label(block: Block) -> String {
    ["b", itoa::Buffer::new().format(block.id())].concat()
}

fn push_local(out: &mut String, value: Value) {
    out.push_str("%v");
    out.push_str(itoa::Buffer::new().format(value.id()));
}

/// Room for the text of most instructions.
const LINE: usize = 96;

/// One way out of a block.
pub(super) struct Edge {
    target: Block,
    /// A `phi` has one value for each block that leads to it. So a second edge to a block with arguments goes through
    /// a block of its own, which has this label.
    detour: Option<String>,
}

impl Edge {
    /// `label %name`.
    pub fn text(&self) -> String {
        ["label %", &self.detour.clone().unwrap_or_else(|| label(self.target))].concat()
    }
}

fn edges(ir: &Body, block: Block) -> Vec<Edge> {
    let mut seen = HashSet::default();
    let edge = |(index, target): (usize, Block)| {
        let is_repeated = target.argument_count(ir) > 0 && !seen.insert(target);
        Edge { target, detour: is_repeated.then(|| format!("{}.{index}", label(block))) }
    };
    block.successors(ir).into_iter().enumerate().map(edge).collect()
}

/// The operand of an op that changes nothing, and so is left out.
fn passed_on(ir: &Body, op: Op) -> Option<Value> {
    let is_cast = [Bitcast::def(), AddrSpaceCast::def(), SsaCopy::def()].contains(&op.def(ir));
    is_cast.then(|| op.operand(ir, 0)).filter(|operand| operand.ty(ir) == op.result(ir, 0).ty(ir))
}

/// The label of each block that leads to `block`, and what it passes. The detours come first, as in `mlir-translate`.
fn sources<'a>(ir: &'a Body, block: Block, edges: &HashMap<Block, Vec<Edge>>) -> Vec<(String, &'a [Value])> {
    let source = |(branch, index): (Op, usize)| {
        let from = branch.block(ir)?;
        Some((edges[&from][index].detour.clone(), from, branch.forwarded(ir, index)?))
    };
    let mut sources: Vec<_> = block.incoming(ir).filter_map(source).collect();
    sources.sort_by_key(|source| source.0.is_none());
    sources.into_iter().map(|(detour, from, values)| (detour.unwrap_or_else(|| label(from)), values)).collect()
}

impl Exporter<'_> {
    pub(super) fn function(&mut self, out: &mut String, ir: &Body, op: Func) -> Result<()> {
        let (ty, arguments, is_declaration) = (op.function_type(ir), op.body(ir).arguments(ir), op.is_declaration(ir));
        let parameters = joined(ty.inputs(ir).into_iter().enumerate().map(|(index, input)| {
            let name = arguments.get(index).map(|argument| format!(" %v{}", argument.id())).unwrap_or_default();
            Ok(format!("{}{}{name}", self.ty(input)?, self.parameter_attributes(ir, *op, "arg_attrs", index)?))
        }))?;
        _ = write!(
            out,
            "\n{}{}{}{} {} {}({}){}{}",
            if is_declaration { "declare" } else { "define" },
            reach(ir, *op, op.linkage(ir)),
            attributes::calling_convention(ir, *op),
            self.parameter_attributes(ir, *op, "res_attrs", 0)?,
            self.ty(ty.result(ir))?,
            named('@', op.sym_name(ir).text(ir)),
            with_ellipsis(parameters, ty.is_variadic(ir)),
            unnamed_address(ir, *op),
            attributes::of_function(ir, *op, self.options)?,
        );
        out.extend(placement(ir, *op).into_iter().map(|part| format!(" {part}")));
        out.extend(op.garbage_collector(ir).map(|name| format!(" gc {}", quoted(name))));
        if is_declaration {
            out.push('\n');
            return Ok(());
        }
        out.extend(op.personality(ir).map(|name| format!(" personality ptr {}", named('@', name.text(ir)))));
        _ = writeln!(out, "{}{} {{", self.enter_subprogram(ir, op)?, self.function_metadata(ir, op)?);
        self.blocks(out, ir, op.body(ir))?;
        out.push_str("}\n");
        Ok(())
    }

    fn blocks(&mut self, out: &mut String, ir: &Body, region: Region) -> Result<()> {
        let edges: HashMap<Block, Vec<Edge>> = region.blocks(ir).map(|block| (block, edges(ir, block))).collect();
        for block in region.blocks(ir) {
            _ = writeln!(out, "{}:", label(block));
            let (sources, edges) = (sources(ir, block, &edges), &edges[&block]);
            for (index, argument) in block.arguments(ir).into_iter().enumerate().filter(|_| !block.is_entry(ir)) {
                let pairs = joined(
                    sources.iter().map(|(from, values)| Ok(format!("[ {}, %{from} ]", self.value(ir, values[index])?))),
                )?;
                _ = writeln!(out, "  %v{} = phi {} {pairs}", argument.id(), self.ty(argument.ty(ir))?);
            }
            for op in block.ops(ir) {
                self.statement(out, ir, op, edges).map_err(|error| op.blame(ir, error))?;
            }
            for edge in edges {
                out.extend(
                    edge.detour.as_ref().map(|detour| format!("{detour}:\n  br label %{}\n", label(edge.target))),
                );
            }
        }
        Ok(())
    }

    fn statement(&mut self, out: &mut String, ir: &Body, op: Op, edges: &[Edge]) -> Result<()> {
        if op.is::<DbgValue>(ir) || op.is::<DbgDeclare>(ir) || op.is::<DbgLabel>(ir) {
            return self.debug_record(ir, op).map(|record| out.push_str(&record));
        }
        #[cfg(feature = "gpu")]
        if op.def(ir).dialect == &crate::nvvm::DIALECT {
            return self.nvvm_call(out, ir, op);
        }
        if op.is::<BlockTag>(ir)
            || op.has(ir, Traits::Constant)
            || op.is::<NoneToken>(ir)
            || passed_on(ir, op).is_some()
        {
            return Ok(());
        }
        let text =
            if op.has(ir, Traits::Terminator) { self.terminator(ir, op, edges) } else { self.instruction(ir, op) }?;
        out.push_str("  ");
        if op.result_count(ir) > 0 && !super::calls::result_type(ir, op).is::<VoidType>(ir) {
            push_local(out, op.result(ir, 0));
            out.push_str(" = ");
        }
        *out += &text;
        out.extend(Some(self.instruction_metadata(ir, op)?).filter(|metadata| !metadata.is_empty()));
        out.push('\n');
        Ok(())
    }

    fn terminator(&mut self, ir: &Body, op: Op, edges: &[Edge]) -> Result<String> {
        if op.is::<Invoke>(ir) {
            return Ok(format!("{} to {} unwind {}", self.call(ir, op)?, edges[0].text(), edges[1].text()));
        }
        let targets = || edges.iter().map(Edge::text).collect::<Vec<_>>().join(", ");
        let mut first = || self.typed(ir, op.operand(ir, 0));
        Ok(match op.def(ir).mnemonic() {
            "br" => format!("br {}", targets()),
            "cond_br" => format!("br {}, {}", first()?, targets()),
            "indirectbr" => format!("indirectbr {}, [{}]", first()?, targets()),
            "return" if op.operands(ir).is_empty() => "ret void".into(),
            "return" => format!("ret {}", first()?),
            "resume" => format!("resume {}", first()?),
            "switch" => {
                let (cases, mut seen) = (Switch::wrap(op).cases(ir), HashSet::default());
                ensure!(cases.iter().all(|(value, _)| seen.insert(value)), "has two cases with one value");
                let case = |((value, _), edge): (&(Int, Block), &Edge)| {
                    format!("\n    i{} {}, {}", value.width(), integer(value), edge.text())
                };
                format!(
                    "switch {}, {} [{}\n  ]",
                    first()?,
                    edges[0].text(),
                    cases.iter().zip(&edges[1..]).map(case).collect::<String>()
                )
            }
            _ => "unreachable".into(),
        })
    }

    /// Appends a value's name, or the constant that it is.
    pub(super) fn push_value(&mut self, out: &mut String, ir: &Body, mut value: Value) -> Result<()> {
        // In a block that nothing leads to, copies can form a circle.
        for _ in 0..=ir.op_capacity() {
            let definition = value.defining_op(ir);
            if let Some(original) = definition.and_then(|op| passed_on(ir, op)) {
                value = original;
                continue;
            }
            match definition.map(|op| self.constant_result(ir, op)).transpose()?.flatten() {
                Some(constant) => *out += &constant,
                None => push_local(out, value),
            }
            return Ok(());
        }
        *out += "poison";
        Ok(())
    }

    pub(super) fn value(&mut self, ir: &Body, value: Value) -> Result<String> {
        let mut text = String::new();
        self.push_value(&mut text, ir, value).map(|()| text)
    }

    pub(super) fn typed(&mut self, ir: &Body, value: Value) -> Result<String> {
        self.typed_list(ir, &[value])
    }

    pub(super) fn typed_list(&mut self, ir: &Body, values: &[Value]) -> Result<String> {
        let mut text = String::with_capacity(LINE);
        for (index, &value) in values.iter().enumerate() {
            if index > 0 {
                text += ", ";
            }
            text += &self.ty(value.ty(ir))?;
            text.push(' ');
            self.push_value(&mut text, ir, value)?;
        }
        Ok(text)
    }
}
