//! Passes that describe the IR on standard error, and the one that forgets where it came from.

use std::collections::BTreeMap;
use std::fmt::Write;
use terrace_ir::prelude::*;
use terrace_ir::with_stack;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Makes the location of each op and each block argument unknown.
    pub static STRIP_DEBUGINFO = "strip-debuginfo" on any, strip
}

pass! {
    /// Prints how many ops there are of each kind.
    pub static PRINT_OP_STATS = "print-op-stats" on module, options StatsOptions {
        /// Print a JSON object.
        json: bool,
    }, print_stats
}

pass! {
    /// Prints the ops and the values between them as a Graphviz graph.
    pub static VIEW_OP_GRAPH = "view-op-graph" on module, options GraphOptions {
        /// Attributes and types are cut to so many characters.
        max_label_len: u32 = 20,
        /// Show attributes.
        print_attrs: bool = true,
        /// Join each op to the next.
        print_control_flow_edges: bool,
        /// Join each value to its users.
        print_data_flow_edges: bool = true,
        /// Show the types of results.
        print_result_types: bool = true,
    }, print_graph
}

fn strip(PassContext { ir, .. }: &mut PassContext) -> Result<()> {
    for op in ir.root().post_order(ir) {
        op.set_loc(ir, Loc::UNKNOWN);
        for block in op.regions(ir).iter().flat_map(|region| region.blocks(ir)).collect::<Vec<_>>() {
            block.set_argument_locs(ir, Loc::UNKNOWN);
        }
    }
    Ok(())
}

/// The inside of a string in JSON or in Graphviz.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ")
}

fn print_stats(pass: &mut PassContext, options: &StatsOptions) -> Result<()> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for body in pass.ir.bodies() {
        let ops = body.root().walk(body).filter(|op| op.nested(body).is_none());
        ops.for_each(|op| *counts.entry(op.name(body)).or_default() += 1);
    }
    let text = if options.json {
        let lines: Vec<_> = counts.iter().map(|(name, count)| format!("  \"{}\" : {count}", escaped(name))).collect();
        format!("{{\n{}\n}}\n", lines.join(",\n"))
    } else {
        let rows = counts.iter().map(|(name, count)| (name.split_at(name.find('.').map_or(0, |dot| dot + 1)), count));
        let (left, right) = rows.clone().fold((0, 0), |(x, y), (name, _)| (name.0.len().max(x), name.1.len().max(y)));
        let lines: String =
            rows.map(|((dialect, op), count)| format!("  {dialect:>left$}{op:right$} , {count}\n")).collect();
        format!("Operations encountered:\n-----------------------\n{lines}")
    };
    pass.cx.report(&text);
    Ok(())
}

struct Graph<'a> {
    options: &'a GraphOptions,
    nodes: String,
    edges: String,
    count: usize,
}

/// The nodes of one body.
#[derive(Default)]
struct Nodes {
    sources: HashMap<Value, usize>,
    uses: Vec<(Value, usize)>,
}

impl Graph<'_> {
    fn cut(&self, text: impl ToString) -> String {
        let text = text.to_string();
        let end = text.char_indices().nth(self.options.max_label_len as usize);
        escaped(&end.map_or(text.clone(), |(end, _)| format!("{}...", &text[..end])))
    }

    fn node(&mut self, label: &str, shape: &str) -> usize {
        self.count += 1;
        _ = writeln!(self.nodes, "  v{} [label = \"{label}\", shape = {shape}];", self.count);
        self.count
    }

    fn body(&mut self, ir: &Body) -> usize {
        let mut nodes = Nodes::default();
        let root = self.op(ir, ir.root(), &mut nodes);
        for (value, user) in nodes.uses.into_iter().filter(|_| self.options.print_data_flow_edges) {
            _ = writeln!(self.edges, "  v{} -> v{user} [style = solid];", nodes.sources[&value]);
        }
        root
    }

    fn op(&mut self, ir: &Body, op: Op, nodes: &mut Nodes) -> usize {
        if let Some(nested) = op.nested(ir) {
            return self.body(nested);
        }
        let mut label = escaped(op.name(ir));
        for ty in op.result_types(ir).into_iter().filter(|_| self.options.print_result_types) {
            _ = write!(label, " : {}", self.cut(ty.show(ir)));
        }
        let discardable = op.discardable_attrs(ir).iter().map(|&(name, attr)| (name.text(ir), attr));
        let mut attrs: Vec<(&str, Attr)> = discardable.collect();
        op.inherent_attrs(ir).for_each(|attr| attrs.push(attr));
        for (name, attr) in attrs.into_iter().filter(|_| self.options.print_attrs) {
            let is_large = attr.as_dense(ir).is_some_and(|dense| !dense.is_splat() && dense.len(ir) > 16);
            _ = write!(
                label,
                "\\n{}: {}",
                escaped(name),
                if is_large { "dense<...>".into() } else { self.cut(attr.show(ir)) }
            );
        }
        let blocks: Vec<Block> = op.regions(ir).iter().flat_map(|region| region.blocks(ir)).collect();
        if !blocks.is_empty() {
            _ = writeln!(self.nodes, "  subgraph cluster_{} {{", self.count + 1);
        }
        let node = self.node(&label, "box");
        nodes.sources.extend(op.results(ir).into_iter().map(|result| (result, node)));
        nodes.uses.extend(op.operands(ir).iter().map(|&operand| (operand, node)));
        for block in &blocks {
            for (index, argument) in block.arguments(ir).into_iter().enumerate() {
                nodes.sources.insert(argument, self.node(&format!("arg{index}"), "ellipse"));
            }
            let inner: Vec<usize> = block.ops(ir).map(|op| with_stack(|| self.op(ir, op, nodes))).collect();
            for pair in inner.windows(2).filter(|_| self.options.print_control_flow_edges) {
                _ = writeln!(self.edges, "  v{} -> v{} [style = dashed];", pair[0], pair[1]);
            }
        }
        self.nodes += if blocks.is_empty() { "" } else { "  }\n" };
        node
    }
}

fn print_graph(pass: &mut PassContext, options: &GraphOptions) -> Result<()> {
    let mut graph = Graph { options, nodes: String::new(), edges: String::new(), count: 0 };
    graph.body(pass.ir);
    pass.cx.report(&format!("digraph G {{\n{}{}}}\n", graph.nodes, graph.edges));
    Ok(())
}
