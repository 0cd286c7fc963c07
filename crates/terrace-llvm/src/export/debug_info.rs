//! Debug information. Each attribute becomes the node of its name, with a field for each of its parameters.

use super::metadata::parameters;
use super::{Exporter, joined, quoted};
use crate::dialect::*;
use terrace_ir::Location;
use terrace_ir::prelude::*;

type Pairs = &'static [(&'static str, &'static str)];

/// For each attribute, its node and the fields that LLVM wants even when they are empty.
const NODES: &[(&str, &str, Pairs)] = &[
    ("di_basic_type", "DIBasicType", &[]),
    ("di_common_block", "DICommonBlock", &[]),
    ("di_compile_unit", "DICompileUnit", &[("language", "DW_LANG_C")]),
    ("di_composite_type", "DICompositeType", &[("tag", "DW_TAG_structure_type")]),
    ("di_derived_type", "DIDerivedType", &[("tag", "DW_TAG_typedef"), ("baseType", "null")]),
    ("di_file", "DIFile", &[]),
    ("di_generic_subrange", "DIGenericSubrange", &[]),
    ("di_global_variable", "DIGlobalVariable", &[]),
    ("di_global_variable_expression", "DIGlobalVariableExpression", &[("expr", "!DIExpression()")]),
    ("di_imported_entity", "DIImportedEntity", &[("tag", "DW_TAG_imported_declaration")]),
    ("di_label", "DILabel", &[("name", "\"\""), ("file", "null")]),
    ("di_lexical_block", "DILexicalBlock", &[]),
    ("di_lexical_block_file", "DILexicalBlockFile", &[]),
    ("di_local_variable", "DILocalVariable", &[]),
    ("di_module", "DIModule", &[("scope", "null"), ("name", "\"\"")]),
    ("di_namespace", "DINamespace", &[("scope", "null")]),
    ("di_string_type", "DIStringType", &[]),
    ("di_subprogram", "DISubprogram", &[]),
    ("di_subrange", "DISubrange", &[]),
    ("di_subroutine_type", "DISubroutineType", &[("types", "!{}")]),
];

/// The parameters whose fields have other names.
const FIELDS: Pairs = &[
    ("alignInBits", "align"),
    ("callingConvention", "cc"),
    ("compileUnit", "unit"),
    ("decl", "declaration"),
    ("isDefined", "isDefinition"),
    ("isLocalToUnit", "isLocal"),
    ("offsetInBits", "offset"),
    ("sizeInBits", "size"),
    ("sourceLanguage", "language"),
    ("stringLengthExp", "stringLengthExpression"),
    ("stringLocationExp", "stringLocationExpression"),
    ("subprogramFlags", "spFlags"),
];

/// What ties the nodes of one module together.
#[derive(Default)]
pub(super) struct DebugInfo {
    /// The node for each `recId`, which the nodes inside it refer back to.
    recursive: HashMap<Attr, usize>,
    /// Each compile unit, the node that will list its globals, and those.
    units: Vec<(Attr, usize, Vec<String>)>,
    /// That of the function being written.
    subprogram: Option<Attr>,
}

fn location(cx: &Context, attr: Attr) -> &Location {
    if let AttrData::Location(location) = attr.data(cx) { location } else { &Location::Unknown }
}

fn is_scope(cx: &Context, attr: Attr) -> bool {
    attr.is::<DiSubprogram>(cx) || attr.is::<DiLexicalBlock>(cx) || attr.is::<DiLexicalBlockFile>(cx)
}

fn parameter(cx: &Context, attr: Attr, name: &str) -> Option<Attr> {
    parameters(cx, attr).into_iter().find(|parameter| parameter.0 == name).map(|parameter| parameter.1)
}

fn expression(cx: &Context, expression: DiExpression) -> String {
    let words = expression
        .operations(cx)
        .into_iter()
        .flat_map(|operation| [operation.opcode(cx).to_string()].into_iter().chain(operation.spelled_arguments(cx)));
    format!("!DIExpression({})", words.collect::<Vec<_>>().join(", "))
}

impl Exporter<'_> {
    /// Begins a function, and returns its ` !dbg` if its location names a subprogram.
    pub(super) fn enter_subprogram(&mut self, ir: &Body, op: Func) -> Result<String> {
        let metadata = match op.loc(ir).as_written(ir).map(|place| location(ir, place)) {
            Some(Location::Fused { metadata, .. }) => metadata.filter(|metadata| metadata.is::<DiSubprogram>(ir)),
            _ => None,
        };
        self.debug_info.subprogram = metadata;
        Ok(metadata
            .map(|subprogram| self.debug_node(subprogram))
            .transpose()?
            .map(|node| format!(" !dbg {node}"))
            .unwrap_or_default())
    }

    /// The node for where an op came from, if its function has debug information.
    pub(super) fn debug_location(&mut self, ir: &Body, op: Op) -> Result<Option<String>> {
        let Some(subprogram) = self.debug_info.subprogram else { return Ok(None) };
        self.location_node(op.loc(ir).to_attr(ir), subprogram, None).map(Some)
    }

    fn location_node(&mut self, mut place: Attr, mut scope: Attr, mut inlined_at: Option<String>) -> Result<String> {
        let cx = self.cx;
        let (line, column) = loop {
            place = match location(cx, place) {
                Location::Unknown => break (0, 0),
                Location::File { line, column, .. } => break (*line, u16::try_from(*column).unwrap_or(0)),
                Location::Named { inner, .. } => *inner,
                Location::Fused { parts, metadata } => {
                    scope = metadata.filter(|&metadata| is_scope(cx, metadata)).unwrap_or(scope);
                    let Some(&first) = parts.first() else { break (0, 0) };
                    first
                }
                Location::CallSite { callee, caller } => match location(cx, *callee) {
                    Location::Fused { metadata: Some(_), .. } | Location::CallSite { .. } => {
                        inlined_at = Some(terrace_ir::with_stack(|| self.location_node(*caller, scope, inlined_at))?);
                        *callee
                    }
                    _ => *caller,
                },
            };
        };
        let (scope, inlined_at) = (self.debug_node(scope)?, inlined_at.map(|node| format!(", inlinedAt: {node}")));
        Ok(self.metadata.node(format!(
            "!DILocation(line: {line}, column: {column}, scope: {scope}{})",
            inlined_at.unwrap_or_default()
        )))
    }

    /// The line for a `dbg.value`, `dbg.declare` or `dbg.label`. It is empty if the function has no debug information.
    pub(super) fn debug_record(&mut self, ir: &Body, op: Op) -> Result<String> {
        let Some(place) = self.debug_location(ir, op)? else { return Ok(String::new()) };
        let values = op.operands(ir).iter().map(|&value| self.typed(ir, value)).collect::<Vec<_>>();
        let nodes = joined(values.into_iter().chain(op.slots(ir).iter().flatten().map(|&attr| self.debug_node(attr))))?;
        Ok(format!("    #dbg_{}({nodes}, {place})\n", op.def(ir).mnemonic().trim_start_matches("intr.dbg.")))
    }

    /// The `, !dbg` for each variable that a global holds.
    pub(super) fn debug_variables(&mut self, variables: Vec<DiGlobalVariableExpression>) -> Result<String> {
        let (cx, mut text) = (self.cx, String::new());
        for variable in variables {
            let node = self.debug_node(*variable)?;
            let outer = |&scope: &Attr| parameter(cx, scope, "compileUnit").or(parameter(cx, scope, "scope"));
            let outermost = std::iter::successors(Some(*variable.var(cx)), outer).last();
            text += &format!(", !dbg {node}");
            self.debug_info
                .units
                .iter_mut()
                .filter(|unit| Some(unit.0) == outermost)
                .for_each(|unit| unit.2.push(node.clone()));
        }
        Ok(text)
    }

    /// Completes the lists of globals, and says which version of debug information the module has, if any.
    pub(super) fn finish_debug_info(&mut self) {
        for (_, list, globals) in &self.debug_info.units {
            self.metadata.define(*list, format!("!{{{}}}", globals.join(", ")));
        }
        if !self.debug_info.units.is_empty() && !self.metadata.mentions("!\"Debug Info Version\"") {
            let version = self.metadata.tuple("i32 2, !\"Debug Info Version\", i32 3");
            self.metadata.add("llvm.module.flags", version);
        }
    }

    fn debug_node(&mut self, attr: Attr) -> Result<String> {
        self.cached_node(attr, |exporter| exporter.new_debug_node(attr))
    }

    fn new_debug_node(&mut self, attr: Attr) -> Result<String> {
        let cx = self.cx;
        if let Some(note) = attr.cast::<DiAnnotation>(cx) {
            return Ok(self.metadata.tuple(&format!("!{}, !{}", quoted(note.name(cx)), quoted(note.value(cx)))));
        }
        let node =
            NODES.iter().find(|node| matches!(attr.data(cx), AttrData::Dialect { def, .. } if def.name == node.0));
        let Some((_, node, required)) = node else {
            let special = attr
                .cast::<DiExpression>(cx)
                .map(|steps| expression(cx, steps))
                .or(attr.is::<DiNullType>(cx).then(|| "null".into()));
            return special.ok_or_else(|| error!("has {} where debug information must be", attr.show(cx)));
        };
        let recursion = parameter(cx, attr, "recId");
        let known = recursion.and_then(|id| self.debug_info.recursive.get(&id).copied());
        match (known, parameter(cx, attr, "isRecSelf") == Some(Attr::TRUE)) {
            (Some(number), _) => return Ok(format!("!{number}")),
            (None, is_reference) => {
                ensure!(!is_reference, "has debug information that refers back to a node that is not around it")
            }
        }
        let number = self.metadata.reserve();
        self.debug_info.recursive.extend(recursion.map(|id| (id, number)));
        let mut fields = self.debug_fields(attr)?;
        let missing: Vec<_> = required.iter().filter(|wanted| fields.iter().all(|field| field.0 != wanted.0)).collect();
        fields.extend(missing.into_iter().map(|&(name, value)| (name, value.into())));
        let is_unit = attr.is::<DiCompileUnit>(cx);
        if is_unit {
            let globals = self.metadata.reserve();
            fields.push(("globals", format!("!{globals}")));
            self.debug_info.units.push((attr, globals, Vec::new()));
            self.metadata.add("llvm.dbg.cu", format!("!{number}"));
        }
        let is_declaration = attr
            .cast::<DiSubprogram>(cx)
            .is_some_and(|own| !own.subprogram_flags(cx).contains(DiSubprogramFlags::DEFINITION));
        let is_distinct = is_unit || attr.is::<DiGlobalVariable>(cx) || is_scope(cx, attr) && !is_declaration;
        let fields: Vec<String> = fields.into_iter().map(|(name, value)| format!("{name}: {value}")).collect();
        self.metadata
            .define(number, format!("{}!{node}({})", if is_distinct { "distinct " } else { "" }, fields.join(", ")));
        Ok(format!("!{number}"))
    }

    fn debug_fields(&mut self, attr: Attr) -> Result<Vec<(&'static str, String)>> {
        let (cx, mut fields) = (self.cx, Vec::new());
        for (name, value) in parameters(cx, attr) {
            let text = match (name, value.data(cx)) {
                ("id" | "recId" | "isRecSelf", _) => continue,
                ("tag" | "encoding" | "sourceLanguage" | "callingConvention", AttrData::String(keyword, _)) => {
                    keyword.to_string()
                }
                (_, AttrData::String(text, _)) => quoted(&**text),
                (_, AttrData::Int(truth, Type::I1)) => (!truth.is_zero()).to_string(),
                (_, AttrData::Int(number, _)) => {
                    number.display(attr.is::<DiSubrange>(cx) || attr.is::<DiGenericSubrange>(cx)).to_string()
                }
                (_, AttrData::Array(items)) => {
                    format!("!{{{}}}", joined(items.iter().map(|&item| self.debug_node(item)))?)
                }
                _ => self.debug_node(value)?,
            };
            let renamed = FIELDS.iter().find(|field| field.0 == name).map_or(name, |field| field.1);
            fields.push((if name == "name" && attr.is::<DiFile>(cx) { "filename" } else { renamed }, text));
        }
        Ok(fields)
    }
}
