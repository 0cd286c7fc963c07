//! Metadata about aliasing, loops, branches and the module.

use super::{Exporter, inherent, joined, named, quoted};
use crate::dialect::*;
use std::collections::BTreeMap;
use terrace_ir::prelude::*;

/// The module's numbered and named nodes.
#[derive(Default)]
pub(super) struct Nodes {
    definitions: Vec<String>,
    by_contents: HashMap<String, usize>,
    by_attr: HashMap<Attr, String>,
    lists: BTreeMap<&'static str, Vec<String>>,
}

impl Nodes {
    /// The reference to the node that has these contents.
    pub fn node(&mut self, contents: String) -> String {
        let number = self.by_contents.entry(contents).or_insert_with_key(|contents| {
            self.definitions.push(contents.clone());
            self.definitions.len() - 1
        });
        format!("!{number}")
    }

    pub fn is_empty(&self) -> bool {
        self.definitions.is_empty() && self.lists.is_empty()
    }

    pub fn tuple(&mut self, items: &str) -> String {
        self.node(format!("!{{{items}}}"))
    }

    /// A node that equals no other, and whose first item is itself.
    fn self_referring(&mut self, items: &[String]) -> String {
        let reference = format!("!{}", self.definitions.len());
        self.definitions
            .push(format!("distinct !{{{}}}", [std::slice::from_ref(&reference), items].concat().join(", ")));
        reference
    }

    /// The number for a node that others may refer to before it is defined.
    pub fn reserve(&mut self) -> usize {
        self.definitions.push(String::new());
        self.definitions.len() - 1
    }

    pub fn define(&mut self, number: usize, contents: String) {
        self.definitions[number] = contents;
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.definitions.iter().any(|contents| contents.contains(text))
    }

    pub fn add(&mut self, list: &'static str, node: String) {
        self.lists.entry(list).or_default().push(node);
    }

    pub fn add_strings(&mut self, list: &'static str, strings: Vec<&str>) {
        let node = self.tuple(&strings.into_iter().map(string).collect::<Vec<_>>().join(", "));
        self.add(list, node);
    }

    pub fn text(&self) -> String {
        let lists = self.lists.iter().map(|(name, nodes)| format!("!{name} = !{{{}}}\n", nodes.join(", ")));
        lists
            .chain(self.definitions.iter().enumerate().map(|(number, contents)| format!("!{number} = {contents}\n")))
            .collect()
    }
}

fn string(text: &str) -> String {
    format!("!{}", quoted(text))
}

/// How a hint on a loop spells a truth value.
enum Truth {
    /// By being there, if it is true.
    Presence,
    Bit,
    Negated,
    Number,
}

/// The name after `llvm.` for the parameter `name` of the hints called `group`.
fn loop_hint(group: &str, name: &str, is_true: bool) -> (String, Truth) {
    let group = group.trim_start_matches("loop_");
    let (name, truth) = match (group, name) {
        ("annotation", "disableNonforced") => ("loop.disable_nonforced", Truth::Presence),
        ("annotation", "mustProgress") => ("loop.mustprogress", Truth::Presence),
        ("annotation", "isVectorized") => ("loop.isvectorized", Truth::Number),
        ("annotation", "parallelAccesses") => ("loop.parallel_accesses", Truth::Bit),
        ("licm", "disable") => ("licm.disable", Truth::Presence),
        ("licm", _) => ("loop.licm_versioning.disable", Truth::Presence),
        ("unswitch", _) => ("loop.unswitch.partial.disable", Truth::Presence),
        ("unroll", "full") => ("loop.unroll.full", Truth::Presence),
        ("vectorize" | "distribute", "disable") => return (format!("loop.{group}.enable"), Truth::Negated),
        ("unroll" | "unroll_and_jam", "disable") => {
            return (format!("loop.{group}.{}", if is_true { "disable" } else { "enable" }), Truth::Presence);
        }
        _ => {
            let separator = if name.starts_with("followup") { '_' } else { '.' };
            let letters = name.chars().flat_map(|letter| {
                [letter.is_ascii_uppercase().then_some(separator), Some(letter.to_ascii_lowercase())]
            });
            return (format!("loop.{group}.{}", letters.flatten().collect::<String>()), Truth::Bit);
        }
    };
    (name.into(), truth)
}

/// The parameters that an attribute has, with their names.
pub(super) fn parameters(cx: &Context, attr: Attr) -> Vec<(&'static str, Attr)> {
    let AttrData::Dialect { def, params } = attr.data(cx) else { return Vec::new() };
    def.params.iter().zip(params).filter_map(|(field, param)| Some((field.name, (*param)?))).collect()
}

impl Exporter<'_> {
    /// What follows an instruction, each part after a comma.
    pub(super) fn instruction_metadata(&mut self, ir: &Body, op: Op) -> Result<String> {
        let mut text = self.debug_location(ir, op)?.map(|node| format!(", !dbg {node}")).unwrap_or_default();
        for (name, value) in op.inherent_attrs(ir) {
            let list = value.as_array(ir).unwrap_or_default();
            let (kind, node) = match (name, list) {
                ("nontemporal", _) => ("nontemporal", self.metadata.tuple("i32 1")),
                ("invariant", _) => ("invariant.load", self.metadata.tuple("")),
                ("invariantGroup", _) => ("invariant.group", self.metadata.tuple("")),
                ("loop_annotation", _) => ("llvm.loop", self.attr_node(value)?),
                ("tbaa", &[tag]) => ("tbaa", self.attr_node(tag)?),
                ("access_groups", &[group]) => ("llvm.access.group", self.attr_node(group)?),
                ("access_groups", [_, ..]) => ("llvm.access.group", self.attr_list(list)?),
                ("alias_scopes", [_, ..]) => ("alias.scope", self.attr_list(list)?),
                ("noalias_scopes", [_, ..]) => ("noalias", self.attr_list(list)?),
                ("branch_weights", _) => match value.get::<I32Array>(ir).unwrap_or_default() {
                    [] => continue,
                    weights => ("prof", self.metadata.tuple(&format!("!\"branch_weights\", {}", integers(weights)))),
                },
                ("dereferenceable", _) => {
                    let promise = Dereferenceable::wrap(value);
                    let kind = if promise.may_be_null(ir) { "dereferenceable_or_null" } else { "dereferenceable" };
                    (kind, self.metadata.tuple(&format!("i64 {}", promise.bytes(ir))))
                }
                _ => continue,
            };
            text += &format!(", !{kind} {node}");
        }
        Ok(text)
    }

    /// What comes just before a function's body, each part after a space.
    pub(super) fn function_metadata(&mut self, ir: &Body, op: Func) -> Result<String> {
        let mut nodes = Vec::new();
        nodes.extend(
            op.function_entry_count(ir).map(|count| ("prof", format!("!\"function_entry_count\", i64 {count}"))),
        );
        if let Some(hint) = op.vec_type_hint(ir) {
            nodes.push((
                "vec_type_hint",
                format!("{} undef, i32 {}", self.ty(hint.hint(ir))?, u8::from(hint.is_signed(ir))),
            ));
        }
        for name in ["work_group_size_hint", "reqd_work_group_size"] {
            nodes.extend(inherent::<I32Array>(ir, *op, name).map(|sizes| (name, integers(sizes))));
        }
        nodes.extend(op.intel_reqd_sub_group_size(ir).map(|size| ("intel_reqd_sub_group_size", integers(&[size]))));
        Ok(nodes.into_iter().map(|(kind, items)| format!(" !{kind} {}", self.metadata.tuple(&items))).collect())
    }

    pub(super) fn attr_list(&mut self, attrs: &[Attr]) -> Result<String> {
        let items = joined(attrs.iter().map(|&attr| self.attr_node(attr)))?;
        Ok(self.metadata.tuple(&items))
    }

    fn attr_node(&mut self, attr: Attr) -> Result<String> {
        self.cached_node(attr, |exporter| exporter.new_node(attr))
    }

    pub(super) fn cached_node(&mut self, attr: Attr, make: impl FnOnce(&mut Self) -> Result<String>) -> Result<String> {
        if let Some(node) = self.metadata.by_attr.get(&attr) {
            return Ok(node.clone());
        }
        let node = terrace_ir::with_stack(|| make(self))?;
        self.metadata.by_attr.insert(attr, node.clone());
        Ok(node)
    }

    fn new_node(&mut self, attr: Attr) -> Result<String> {
        let cx = self.cx;
        if attr.is::<AccessGroup>(cx) {
            self.metadata.definitions.push("distinct !{}".into());
            return Ok(format!("!{}", self.metadata.definitions.len() - 1));
        }
        if attr.is::<LoopAnnotation>(cx) {
            let hints = self.loop_hints(attr)?;
            return Ok(self.metadata.self_referring(&hints));
        }
        let is_aliasing =
            [AliasScope::def(), AliasScopeDomain::def(), TbaaRoot::def(), TbaaTypeDescriptor::def(), TbaaTag::def()];
        let is_node = matches!(attr.data(cx), AttrData::Dialect { def, .. } if is_aliasing.contains(def));
        ensure!(is_node, "has {} where metadata about aliasing must be", attr.show(cx));
        let (mut items, params) = (Vec::new(), parameters(cx, attr));
        let members =
            params.iter().filter_map(|param| param.1.as_array(cx)).flatten().flat_map(|&member| parameters(cx, member));
        for (_, value) in params.iter().copied().chain(members) {
            match value.data(cx) {
                AttrData::String(text, _) => items.push(string(text)),
                AttrData::Int(..) if value != Attr::FALSE => {
                    items.push(format!("i64 {}", value.as_i64(cx).unwrap_or(0)))
                }
                AttrData::Dialect { .. } => items.push(self.attr_node(value)?),
                _ => {}
            }
        }
        let is_named = attr.is::<TbaaTag>(cx) || params.first().is_some_and(|id| id.1.as_str(cx).is_some());
        Ok(if is_named { self.metadata.tuple(&items.join(", ")) } else { self.metadata.self_referring(&items) })
    }

    fn loop_hints(&mut self, hints: Attr) -> Result<Vec<String>> {
        let (cx, mut nodes) = (self.cx, Vec::new());
        let AttrData::Dialect { def, .. } = hints.data(cx) else { return Ok(nodes) };
        for (name, value) in parameters(cx, hints) {
            let (key, truth) = loop_hint(def.name, name, value == Attr::TRUE);
            let operand = match (value.as_bool(), truth, value.data(cx)) {
                (Some(is_true), Truth::Presence, _) if is_true || key.ends_with("enable") => String::new(),
                (Some(is_true), Truth::Bit, _) => format!(", i1 {is_true}"),
                (Some(is_true), Truth::Negated, _) => format!(", i1 {}", !is_true),
                (Some(is_true), Truth::Number, _) => format!(", i32 {}", u8::from(is_true)),
                (None, _, AttrData::Int(..)) => format!(", {}", self.typed_constant(value, Type::I32)?),
                (_, _, AttrData::Array(groups)) => {
                    format!(", {}", joined(groups.iter().map(|&group| self.attr_node(group)))?)
                }
                _ if value.is::<LoopAnnotation>(cx) => format!(", {}", self.attr_node(value)?),
                _ => {
                    nodes.extend(self.loop_hints(value)?);
                    continue;
                }
            };
            nodes.push(self.metadata.tuple(&format!("!\"llvm.{key}\"{operand}")));
        }
        Ok(nodes)
    }

    pub(super) fn module_flag(&mut self, flag: ModuleFlag) -> Result<()> {
        let (cx, value) = (self.cx, flag.value(self.cx));
        let value = match (value.as_bytes(cx), value.get::<ArrayOf<CallCount>>(cx), value.cast::<ProfileSummary>(cx)) {
            (Some(text), ..) => format!("!{}", quoted(text)),
            (_, Some(calls), _) => {
                let function = |name: Option<Name>| {
                    name.map_or("null".into(), |name| format!("ptr {}", named('@', name.text(cx))))
                };
                let edge = |call: CallCount| {
                    format!("{}, {}, i64 {}", function(call.from(cx)), function(call.to(cx)), call.count(cx))
                };
                let edges: Vec<String> = calls.into_iter().map(|call| self.metadata.tuple(&edge(call))).collect();
                self.metadata.tuple(&edges.join(", "))
            }
            (.., Some(summary)) => self.profile_summary(summary)?,
            _ => self.typed_constant(value, Type::I32)?,
        };
        let node =
            self.metadata.tuple(&format!("i32 {}, {}, {value}", flag.behavior(cx).value(), string(flag.key(cx))));
        self.metadata.add("llvm.module.flags", node);
        Ok(())
    }

    fn profile_summary(&mut self, summary: ProfileSummary) -> Result<String> {
        let cx = self.cx;
        let cutoff = |row: ProfileCutoff| {
            format!("i64 {}, i64 {}, i64 {}", row.cut_off(cx), row.min_count(cx), row.num_counts(cx))
        };
        let cutoffs: Vec<String> =
            summary.detailed_summary(cx).into_iter().map(|row| self.metadata.tuple(&cutoff(row))).collect();
        let mut entries = Vec::new();
        for (name, value) in parameters(cx, *summary) {
            let key: String = name.split('_').map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect();
            let entry = match name {
                "format" => format!("!\"ProfileFormat\", !\"{}\"", summary.format(cx)),
                "detailed_summary" => format!("!\"{key}\", {}", self.metadata.tuple(&cutoffs.join(", "))),
                _ => format!("!\"{key}\", {}", self.typed_constant(value, value.ty(cx).unwrap_or(Type::I64))?),
            };
            entries.push(self.metadata.tuple(&entry));
        }
        Ok(self.metadata.tuple(&entries.join(", ")))
    }

    /// The lists that come from the module's own attributes.
    pub(super) fn module_notes(&mut self) {
        let (ir, root) = (self.module, self.module.root());
        for name in ["llvm.ident", "llvm.commandline"] {
            root.attr(ir, name)
                .and_then(|text| text.as_str(ir))
                .into_iter()
                .for_each(|text| self.metadata.add_strings(name, vec![text]));
        }
        let libraries = root.attr(ir, "llvm.dependent_libraries").and_then(|list| list.get::<ArrayOf<Str>>(ir));
        for library in libraries.into_iter().flatten() {
            self.metadata.add_strings("llvm.dependent-libraries", vec![library]);
        }
    }
}

fn integers(values: &[i64]) -> String {
    values.iter().map(|value| format!("i32 {value}")).collect::<Vec<_>>().join(", ")
}
