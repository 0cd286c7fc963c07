//! The module, and all that it holds but functions.

use super::constants::ElementData;
use super::types::address_space;
use super::{CONSTANT_ALIGNMENT, Exporter, flags, inherent, joined, named, quoted};
use crate::dialect::*;
use bytes::Bytes;
use terrace_ir::prelude::*;

impl Exporter<'_> {
    pub(super) fn module(&mut self) -> Result<String> {
        let (module, root) = (self.module, self.module.root());
        let ops: Vec<Op> = root.regions(module).iter().flat_map(|region| region.ops(module)).collect();
        let (mut variables, mut functions) = (String::new(), String::new());
        let runs = self.functions_in_parallel(&ops);
        for &op in &ops {
            let (ir, op) = op.home(module);
            let written = match op.cast::<Func>(ir) {
                Some(_) if runs.is_some() => Ok(()),
                Some(function) => self.function(&mut functions, ir, function),
                None => self.definition(ir, op).map(|text| variables += &text),
            };
            written.map_err(|error| op.blame(ir, error))?;
        }
        variables += &self.structors("ctors", ops.iter().copied().filter(|op| op.is::<GlobalCtors>(module)))?;
        variables += &self.structors("dtors", ops.iter().copied().filter(|op| op.is::<GlobalDtors>(module)))?;
        let mut text = String::from("; ModuleID = 'LLVMDialectModule'\nsource_filename = \"LLVMDialectModule\"\n");
        let layout = root.attr(module, "dlti.dl_spec").filter(|_| root.attr(module, "llvm.data_layout").is_none());
        if let Some(layout) = layout.and_then(|layout| layout.cast(module)) {
            text += &format!(
                "target datalayout = {}\n",
                quoted(layout_string(module, layout).map_err(|error| root.blame(module, error))?)
            );
        }
        for (name, words) in [("llvm.data_layout", "target datalayout ="), ("llvm.target_triple", "target triple =")] {
            text.extend(
                root.attr(module, name)
                    .and_then(|value| Some(format!("{words} {}\n", quoted(value.as_bytes(module)?)))),
            );
        }
        let assembly = root.attr(module, "llvm.module_asm").and_then(|lines| lines.get::<ArrayOf<Str>>(module));
        text.extend(assembly.into_iter().flatten().map(|line| format!("module asm {}\n", quoted(line))));
        self.module_notes();
        self.finish_debug_info();
        let (runs, mut seen) = (runs.unwrap_or_default(), HashSet::default());
        let declared = runs.iter().flat_map(|run| &run.declarations).chain(&self.declarations);
        let declarations: String = declared.filter(|&line| seen.insert(line)).map(String::as_str).collect();
        let section = |text: &str| if text.is_empty() { String::new() } else { format!("\n{text}") };
        let (head, tail) = ([self.struct_definitions.as_str(), &variables], [declarations, self.metadata.text()]);
        text.extend(head.map(section));
        text.reserve(runs.iter().map(|run| run.text.len()).chain(tail.iter().map(|text| text.len() + 1)).sum());
        text.extend(runs.into_iter().map(|run| run.text).chain([functions]));
        text.extend(tail.iter().map(|text| section(text.trim_start())));
        Ok(text)
    }

    fn definition(&mut self, ir: &Body, op: Op) -> Result<String> {
        if let Some(global) = op.cast::<Global>(ir) {
            return self.global(ir, global);
        }
        if let Some(alias) = op.cast::<Alias>(ir) {
            let pointer = initial_value(ir, op).map_or(ptr(ir), |value| value.ty(ir));
            let (ty, target) = (self.ty(alias.alias_type(ir))?, self.initializer(ir)?);
            // An expression brings its own type.
            let target = if target.ends_with(')') { target } else { format!("{} {target}", self.ty(pointer)?) };
            return Ok(format!("{} alias {ty}, {target}\n", variable_head(ir, op, alias.linkage(ir), false)));
        }
        if let Some(function) = op.cast::<IFunc>(ir) {
            let (ty, resolver) = (self.ty(function.i_func_type(ir))?, named('@', function.resolver(ir).text(ir)));
            return Ok(format!("{} ifunc {ty}, ptr {resolver}\n", variable_head(ir, op, function.linkage(ir), false)));
        }
        if let Some(table) = op.cast::<Comdat>(ir) {
            let selectors = table.body(ir).ops(ir).filter_map(|op| op.cast::<ComdatSelector>(ir));
            let line =
                |op: ComdatSelector| format!("{} = comdat {}\n", named('$', op.sym_name(ir).text(ir)), op.comdat(ir));
            return Ok(selectors.map(line).collect());
        }
        if let Some(options) = op.cast::<LinkerOptions>(ir) {
            self.metadata.add_strings("llvm.linker.options", options.options(ir));
        }
        for flag in op.cast::<ModuleFlags>(ir).map(|op| op.flags(ir)).unwrap_or_default() {
            self.module_flag(flag)?;
        }
        Ok(String::new())
    }

    fn global(&mut self, ir: &Body, op: Global) -> Result<String> {
        let (ty, linkage) = (op.global_type(ir), op.linkage(ir));
        let (type_text, space) = (self.ty(ty)?, address_space(op.addr_space(ir)));
        if let Some(data) = self.large_data(ir, op)? {
            let name = op.sym_name(ir).text(ir);
            self.constants.push((name.into(), data));
            return Ok(format!("{} = external{space} constant {type_text}\n", named('@', name)));
        }
        let value = match op.value(ir) {
            Some(value) => Some(self.constant(value, ty)?),
            None if !op.is_declaration(ir) => Some(self.initializer(ir)?),
            None if linkage == Linkage::Common => Some("zeroinitializer".into()),
            None => (!matches!(linkage, Linkage::External | Linkage::ExternWeak)).then(|| "undef".into()),
        };
        let value = value.filter(|_| linkage != Linkage::ExternWeak);
        let mut text = variable_head(ir, *op, linkage, value.is_none()) + &space;
        text += &flags(ir, *op, &[("externally_initialized", "externally_initialized")]);
        text.extend([if op.constant(ir) { " constant " } else { " global " }, &type_text]);
        text.extend(value.into_iter().flat_map(|value| [" ".into(), value]));
        text.extend(placement(ir, *op).into_iter().map(|part| format!(", {part}")));
        text += &self.debug_variables(op.dbg_exprs(ir).unwrap_or_default())?;
        let attributes = super::attributes::passthrough(ir, op.target_specific_attrs(ir).unwrap_or_default())?;
        Ok(text + &attributes + "\n")
    }

    /// The data of a constant that is to stay out of the text. It must lie in memory just as it is stored.
    fn large_data(&self, ir: &Body, op: Global) -> Result<Option<Bytes>> {
        let value = op.value(ir).filter(|value| op.constant(ir) && value.get::<Elements>(ir).is_some());
        let Some((limit, value)) = self.options.external_above.zip(value) else { return Ok(None) };
        let (data, mut scalar) = (ElementData::of(ir, value)?, op.global_type(ir));
        while let Some(array) = scalar.cast::<ArrayType>(ir) {
            scalar = array.element(ir);
        }
        let (own, part) = data.element.complex_part(ir).zip(member(ir, scalar, 0)).unwrap_or((data.element, scalar));
        let is_as_stored = matches!(part.width(ir), Some(1 | 8 | 16 | 32 | 64))
            && part.width(ir) == own.width(ir)
            && flattened(ir, op.global_type(ir)).1 == data.count;
        let is_large = (data.count as usize).saturating_mul(data.element_size) > limit && !data.is_zero();
        let is_ordinary = !op.thread_local(ir) && op.alignment(ir).unwrap_or(1) <= CONSTANT_ALIGNMENT as i64;
        (is_as_stored && is_large && is_ordinary).then(|| data.expanded()).transpose()
    }

    /// `@llvm.global_ctors` or `@llvm.global_dtors`, from all the ops of one kind.
    fn structors(&mut self, kind: &str, ops: impl Iterator<Item = Op>) -> Result<String> {
        const ENTRY: &str = "{ i32, ptr, ptr }";
        let (ir, mut entries) = (self.module, Vec::new());
        for op in ops {
            let [functions, priorities, data] =
                [kind, "priorities", "data"].map(|name| inherent::<Array>(ir, op, name).unwrap_or_default());
            for ((&function, &priority), &data) in functions.iter().zip(priorities).zip(data) {
                let fields = [(priority, Type::I32), (function, ptr(ir)), (data, ptr(ir))];
                entries.push(format!(
                    "{ENTRY} {{ {} }}",
                    joined(fields.map(|(value, ty)| self.typed_constant(value, ty)))?
                ));
            }
        }
        Ok(match entries.len() {
            0 => String::new(),
            count => format!("@llvm.global_{kind} = appending global [{count} x {ENTRY}] [{}]\n", entries.join(", ")),
        })
    }
}

/// Who can see a symbol: the words that follow `define` or a variable's `=`.
pub(super) fn reach(ir: &Body, op: Op, linkage: Linkage) -> String {
    let is_local = matches!(linkage, Linkage::Private | Linkage::Internal);
    let visibility =
        inherent::<Visibility>(ir, op, "visibility_").filter(|&case| case != Visibility::Default && !is_local);
    let linkage = if linkage == Linkage::External { String::new() } else { format!(" {linkage}") };
    linkage
        + &flags(ir, op, &[("dso_local", "dso_local")])
        + &visibility.map(|case| format!(" {case}")).unwrap_or_default()
}

pub(super) fn unnamed_address(ir: &Body, op: Op) -> String {
    let case = inherent::<UnnamedAddr>(ir, op, "unnamed_addr").filter(|&case| case != UnnamedAddr::None);
    case.map(|case| format!(" {case}")).unwrap_or_default()
}

fn variable_head(ir: &Body, op: Op, linkage: Linkage, is_declaration: bool) -> String {
    let name = named('@', op.symbol_name(ir).map_or("", |name| name.text(ir)));
    let external = if is_declaration && linkage == Linkage::External { " external" } else { "" };
    let local = flags(ir, op, &[("thread_local_", "thread_local")]);
    format!("{name} ={external}{}{local}{}", reach(ir, op, linkage), unnamed_address(ir, op))
}

/// The section, comdat and alignment of a function or a global, as far as it has them.
pub(super) fn placement(ir: &Body, op: Op) -> Vec<String> {
    let comdat = inherent::<SymbolRef>(ir, op, "comdat").and_then(|path| path.as_symbol_ref(ir)?.last());
    let parts = [
        inherent::<Str>(ir, op, "section").map(|section| format!("section {}", quoted(section))),
        comdat.map(|name| format!("comdat({})", named('$', name.text(ir)))),
        inherent::<I64>(ir, op, "alignment").filter(|&bytes| bytes > 0).map(|bytes| format!("align {bytes}")),
    ];
    parts.into_iter().flatten().collect()
}
