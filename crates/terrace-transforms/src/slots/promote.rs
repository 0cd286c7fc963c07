//! `mem2reg`. The work for a slot is in proportion to its uses and to the blocks in which it is live.

use super::{Access, Slot, distinct_users, drop_remarks, each_slot, remarks_from, rules};
use terrace_ir::DominatorTree;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Replaces variables on the stack by values and block arguments, unless their address is needed or they are
    /// accessed inside a region.
    pub static MEM2REG = "mem2reg" on any, options {
        /// Changes nothing.
        _region_simplify: bool = true,
    }, |pass, _| run(pass)
}

fn run(pass: &mut PassContext) -> Result<()> {
    let mut graphs = HashMap::default();
    each_slot(pass, |b, op, slot| {
        let region = op.parent_region(b)?;
        promote(b, op, slot, graphs.entry(region).or_insert_with(|| Graph::of(b, region)))
    });
    Ok(())
}

/// The branches of a region.
struct Graph {
    region: Region,
    tree: DominatorTree,
    /// A number for each reachable block that is above those of its dominators.
    order: HashMap<Block, usize>,
    /// The blocks at which a block's dominance ends.
    frontiers: HashMap<Block, Vec<Block>>,
}

impl Graph {
    fn of(ir: &Body, region: Region) -> Self {
        let (tree, mut frontiers) = (DominatorTree::new(ir, region), HashMap::<_, Vec<Block>>::default());
        let blocks = tree.pre_order();
        for &join in &blocks {
            let dominator = tree.immediate_dominator(join);
            for predecessor in join.predecessors(ir).filter(|&block| tree.is_reachable(block)) {
                let chain = std::iter::successors(Some(predecessor), |&block| tree.immediate_dominator(block));
                for block in chain.take_while(|&block| Some(block) != dominator) {
                    let frontier = frontiers.entry(block).or_default();
                    if frontier.last() == Some(&join) {
                        break;
                    }
                    frontier.push(join);
                }
            }
        }
        Self { region, order: blocks.into_iter().zip(0..).collect(), tree, frontiers }
    }

    /// The blocks where different contents meet and are still needed. `home` allocates the slot.
    fn joins(&self, ir: &Body, home: Block, accesses: &HashMap<Block, Vec<(Op, Access)>>) -> Vec<Block> {
        let stores = |block: &Block| accesses.get(block).into_iter().flatten().any(|it| it.1 != Access::Reads);
        let storing: HashSet<Block> = accesses.keys().copied().filter(stores).collect();
        let reads_first = accesses.iter().filter(|(_, ops)| ops[0].1 != Access::Overwrites);
        let (mut pending, mut live): (Vec<Block>, _) = (reads_first.map(|it| *it.0).collect(), HashSet::default());
        while let Some(block) = pending.pop() {
            if block != home && live.insert(block) {
                pending.extend(block.predecessors(ir).filter(|before| !storing.contains(before)));
            }
        }
        let (mut pending, mut joins) = (Vec::from_iter(storing), Vec::new());
        while let Some(block) = pending.pop() {
            for &join in self.frontiers.get(&block).into_iter().flatten().filter(|join| live.remove(join)) {
                joins.push(join);
                pending.push(join);
            }
        }
        joins.sort_by_key(|join| self.order[join]);
        joins
    }
}

/// What a slot holds where.
struct Contents<'a> {
    graph: &'a Graph,
    initial: Value,
    at_start: HashMap<Block, Value>,
    at_end: HashMap<Block, Value>,
}

impl Contents<'_> {
    fn entering(&mut self, block: Block) -> Value {
        let (mut passed, mut at) = (Vec::new(), block);
        let value = loop {
            if let Some(&value) = self.at_start.get(&at) {
                break value;
            }
            passed.push(at);
            let Some(above) = self.graph.tree.immediate_dominator(at) else { break self.initial };
            if let Some(&value) = self.at_end.get(&above) {
                break value;
            }
            at = above;
        };
        self.at_start.extend(passed.into_iter().map(|block| (block, value)));
        value
    }

    fn leaving(&mut self, block: Block) -> Value {
        self.at_end.get(&block).copied().unwrap_or_else(|| self.entering(block))
    }
}

fn promote(b: &mut Builder, allocation: Op, slot: Slot, graph: &Graph) -> Option<Vec<Value>> {
    let (home, mut accesses, mut others) = (allocation.block(b)?, HashMap::<_, Vec<_>>::default(), Vec::new());
    for user in distinct_users(b, slot.address) {
        match rules(b, user)?.access(b, user, slot).filter(|_| user.parent_region(b) == Some(graph.region)) {
            Some(access) => accesses.entry(user.block(b)?).or_default().push((user, access)),
            None => others.push(user),
        }
    }
    let remarks = remarks_from(b, others.clone())?;
    for ops in accesses.values_mut() {
        ops.sort_by(|x, y| y.0.is_before(b, x.0).cmp(&x.0.is_before(b, y.0)));
    }
    let joins = graph.joins(b, home, &accesses);
    let can_pass = |join: &Block| join.incoming(b).all(|(end, index)| end.forwarded(b, index).is_some());
    joins.iter().all(can_pass).then_some(())?;

    let (start, loc) = (Point::start(b, home), b.loc);
    let initial = rules(b, allocation)?.undefined(&mut b.at(start), slot);
    let arguments = joins.iter().map(|&join| (join, join.add_argument(b, slot.ty, loc)));
    let at_start = arguments.chain([(home, initial)]).collect();
    let mut contents = Contents { graph, initial, at_start, at_end: HashMap::default() };
    let (mut blocks, mut touched) = (Vec::from_iter(accesses), Vec::new());
    blocks.sort_by_key(|(block, _)| (graph.order.get(block).copied().unwrap_or(usize::MAX), block.id()));
    for (block, ops) in blocks {
        let mut current = None;
        for (op, access) in ops {
            touched.extend_from_slice(op.operands(b));
            let needed = (access != Access::Overwrites).then(|| current.unwrap_or_else(|| contents.entering(block)));
            (b.point, b.loc) = (Point::after(b, op), op.loc(b));
            let Some(stored) = rules(b, op)?.promote(b, op, slot, needed) else { continue };
            current = Some(stored);
            for &remark in &others {
                rules(b, remark)?.note_store(b, remark, stored);
            }
        }
        // Unreachable blocks come in any order, so what one stores may be a load that is replaced later.
        contents.at_end.extend(current.filter(|_| graph.tree.is_reachable(block)).map(|value| (block, value)));
    }
    for join in joins {
        for (end, index) in join.incoming(b).collect::<Vec<_>>() {
            let passed = [end.forwarded(b, index)?, &[contents.leaving(end.block(b)?)]].concat();
            end.set_forwarded(b, index, &passed);
        }
    }
    drop_remarks(b, &remarks);
    allocation.erase(b);
    initial.defining_op(b).filter(|op| op.is_unused(b)).into_iter().for_each(|op| op.erase(b));
    Some(touched)
}
