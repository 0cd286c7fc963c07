use super::call_graph::{self, is_defined_function};
use super::{canonicalize, symbol_dce};
use crate::pass::Declarations;
use crate::{PassContext, Pipeline, Rewriter};
use terrace_ir::dialect::{BlockCount, Interface, Traits};
use terrace_ir::function::Call;
use terrace_ir::{
    Block, Body, Builder, HashMap, Mapping, Name, Op, Point, Region, Result, Value, Values, interface, with_stack,
};

crate::pass! {
    /// Replaces calls by the bodies of their callees, and erases the private functions that are then unused.
    ///
    /// Recursive functions, and calls or functions marked `no_inline`, are left alone. So are further callees once a
    /// million ops, and 16 for each that the module had, have been copied.
    pub static INLINE = "inline" on module, options {
        /// What simplifies a function before and after calls are inlined into it; by default, canonicalize.
        default_pipeline: Option<Pipeline>,
        /// Pipelines that take its place for some kinds of function, as in llvm.func(cse).
        op_pipelines: Pipeline,
        /// How often to look in a function for calls that simplifying it has uncovered.
        max_iterations: u32 = 4,
        /// The largest size of a callee, in percent of its caller's.
        inlining_threshold: u32 = u32::MAX,
    }, run
}

/// How many ops may be copied: so many, and so many more for each op of the module.
const GROWTH: (usize, usize) = (1 << 20, 16);

/// What an op, or failing that its dialect, has to say about being inlined. Without it, any known op may be.
pub trait Inline {
    /// Asked of the call, the function and each op in that. `op` is in `ir`, which is one of the site's two bodies.
    fn allows(&self, _site: &CallSite, _ir: &Body, _op: Op) -> bool {
        true
    }

    /// How to build a plain branch. A callee with several blocks is inlined if one of its terminators knows.
    fn branch(&self) -> Option<fn(&mut Builder, Block, &[Value])> {
        None
    }

    /// Asked of the function, to adapt `copy`, a copy of its region that is about to take the place of `call`. The
    /// rewriter is before the call.
    fn adapt(&self, _rw: &mut Rewriter, _call: Op, _callee: &Body, _copy: Region) {}
}
interface!(Inline);
impl Interface<()> for dyn Inline {}

/// A call, and the function that might take its place.
pub struct CallSite<'a> {
    pub caller: &'a Body,
    pub call: Op,
    pub callee: &'a Body,
}

fn hooks(ir: &Body, op: Op) -> Option<Box<dyn Inline>> {
    op.interface(ir).or_else(|| op.def(ir).dialect.interface())
}

/// The functions that are ready to be inlined, with their sizes.
type Callees<'a> = HashMap<Name, (&'a Body, usize)>;

fn size(ir: &Body) -> usize {
    ir.root().walk(ir).count()
}

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    let is_table = |ir: &Body| ir.root().has(ir, Traits::SymbolTable);
    with_stack(|| pass.each_nested(|pass| if is_table(pass.ir) { run(pass, options) } else { Ok(()) }))?;
    let nodes = call_graph::bottom_up(pass.ir);
    let (outer, ir) = pass.split();
    let bodies = ir.nested_bodies_mut(&nodes.iter().map(|node| node.stub).collect::<Vec<_>>());
    let mut budget = GROWTH.0 + GROWTH.1 * bodies.iter().map(|ir| size(ir)).sum::<usize>();
    let (mut bodies, mut callees, mut declarations) = (bodies.into_iter(), Callees::default(), Declarations::default());
    for level in nodes.chunk_by(|a, b| a.level == b.level) {
        let mut callers: Vec<&mut Body> = bodies.by_ref().take(level.len()).collect();
        declarations.extend(outer.run(&mut callers, &|pass| inline_into(pass, &callees, options))?);
        for (node, ir) in level.iter().zip(callers).filter(|(node, _)| !node.is_recursive) {
            let size = size(ir);
            if let Some(left) = budget.checked_sub(size * node.uses) {
                budget = left;
                callees.insert(node.name, (ir, size));
            }
        }
    }
    pass.declarations.extend(declarations);
    symbol_dce::erase_dead_symbols(pass.ir, is_defined_function);
    Ok(())
}

fn inline_into(pass: &mut PassContext, callees: &Callees, options: &Options) -> Result<()> {
    let pipeline = options.op_pipelines.nested_for(pass.ir.root().def(pass.ir)).or(options.default_pipeline.as_ref());
    let simplify = |pass: &mut PassContext| match pipeline {
        Some(pipeline) => pipeline.run_in(pass),
        None => canonicalize::run(pass, &canonicalize::Options::default()),
    };
    simplify(pass)?;
    for _ in 0..options.max_iterations {
        let ops: Vec<Op> = pass.ir.root().walk(pass.ir).collect();
        let largest = ops.len().saturating_mul(options.inlining_threshold as usize) / 100;
        // From the last to the first, so that splitting a block moves each op once.
        let inlined =
            ops.into_iter().rev().filter_map(|call| inline_call(&mut pass.rewriter(call), call, callees, largest));
        if inlined.count() == 0 {
            break;
        }
        simplify(pass)?;
    }
    Ok(())
}

fn inline_call(b: &mut Rewriter, call: Op, callees: &Callees, largest: usize) -> Option<()> {
    let interface = call.interface::<dyn Call>(b)?;
    let &[name] = interface.callee(b)?.as_symbol_ref(b)? else { return None };
    let &(callee, _) = callees.get(&name).filter(|(_, size)| *size <= largest)?;
    let (arguments, site) = (interface.arguments(b), CallSite { caller: b, call, callee });
    site.is_allowed(&arguments).then_some(())?;
    let branch = if site.is_straight() { None } else { Some(site.branch()?) };

    let copy = Region::create(b);
    b.copy_region(Some(callee), region_of(callee), copy, &mut Mapping::default());
    let (mut locs, call_loc) = (HashMap::default(), b.loc);
    for op in copy.walk(b).collect::<Vec<_>>() {
        let loc = *locs.entry(op.loc(b)).or_insert_with_key(|loc| loc.called_from(b, call_loc));
        op.set_loc(b, loc);
    }
    if let Some(hooks) = hooks(callee, callee.root()) {
        hooks.adapt(b, call, callee, copy);
    }
    match branch {
        Some(branch) => splice_blocks(b, call, copy, &arguments, branch),
        None => {
            let (entry, end) = (copy.entry(b), copy.entry(b).last_op(b)?);
            entry.inline_at(b, Point::Before(call), &arguments);
            let results = Values::from(end.operands(b));
            end.erase(b);
            call.replace(b, &results);
        }
    }
    Some(())
}

fn region_of(callee: &Body) -> Region {
    callee.root().region(callee, 0)
}

fn returns(ir: &Body, region: Region) -> impl Iterator<Item = Op> {
    region.blocks(ir).filter_map(|block| block.last_op(ir)).filter(|end| end.has(ir, Traits::ReturnLike))
}

/// Splits the block at the call, and puts the blocks of `copy` in between.
fn splice_blocks(
    b: &mut Builder,
    call: Op,
    copy: Region,
    arguments: &[Value],
    branch: fn(&mut Builder, Block, &[Value]),
) {
    let (before, loc) = (Point::Before(call).block(b), call.loc(b));
    let after = Block::split_at(b, Point::Before(call));
    let results: Values = call.result_types(b).into_iter().map(|ty| after.add_argument(b, ty, loc)).collect();
    call.replace(b, &results);
    for end in returns(b, copy).collect::<Vec<_>>() {
        let values = Values::from(end.operands(b));
        b.move_before(end);
        branch(b, after, &values);
        end.erase(b);
    }
    copy.entry(b).inline_at(b, Point::End(before), arguments);
    let region = after.region(b).expect("a split block stays in its region");
    copy.move_blocks_to(b, region, Some(after));
}

impl CallSite<'_> {
    /// Whether the call is in its function's first block, and so in no loop.
    pub fn runs_once(&self) -> bool {
        self.call.block(self.caller) == region_of(self.caller).first_block(self.caller)
    }

    fn is_allowed(&self, arguments: &[Value]) -> bool {
        let &Self { caller, call, callee } = self;
        let allows =
            |ir: &Body, op: Op| op.is_registered(ir) && hooks(ir, op).is_none_or(|hooks| hooks.allows(self, ir, op));
        let region = region_of(callee);
        call.attr(caller, "no_inline").is_none()
            && callee.root().attr(callee, "no_inline").is_none()
            && !call.has(caller, Traits::Terminator)
            && caller.types_of(arguments) == region.entry(callee).argument_types(callee)
            && returns(callee, region).all(|end| end.operand_types(callee) == call.result_types(caller))
            && allows(caller, call)
            && callee.root().walk(callee).all(|op| allows(callee, op))
    }

    /// Whether the callee is one block that returns.
    fn is_straight(&self) -> bool {
        let region = region_of(self.callee);
        region.single_block(self.callee).is_some() && returns(self.callee, region).next().is_some()
    }

    /// How to branch back from the callee, if the call's region may have several blocks.
    fn branch(&self) -> Option<fn(&mut Builder, Block, &[Value])> {
        let &Self { caller, call, callee } = self;
        let (parent, region) = (call.parent(caller)?, call.parent_region(caller)?);
        let index = parent.regions(caller).iter().position(|&other| other == region)?;
        let fields = parent.def(caller).regions;
        let blocks = fields.get(index).or(fields.last())?.blocks;
        (matches!(blocks, BlockCount::Any | BlockCount::AtLeastOne) && !region.is_graph(caller)).then_some(())?;
        region_of(callee).blocks(callee).find_map(|block| hooks(callee, block.last_op(callee)?)?.branch())
    }
}
