//! Running neighbouring ops a few rows at a time, so that softmax, a layer norm or attention reads memory once.

use super::alias::{Storage, is_transparent, may_overlap, storage};
use super::nest::{Nest, typical};
use super::{MultiplyAdd, Target, loops};
use terrace_dialects::mixed::{Mixed, Slice};
use terrace_dialects::{linalg, memref, tensor};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Puts row reductions on buffers and their elementwise neighbours into one `scf.forall` over blocks of rows.
    ///
    /// A buffer that only they use shrinks to one block, which stays in the first cache.
    pub static FUSE_ROWS = "terrace-fuse-rows" on functions, options Target, |pass, target| run(pass, target, row_groups)
}

pass! {
    /// Puts two products on buffers and the ops on rows between them into one `scf.forall` over blocks of rows, if what
    /// passes from one to the other would not fit in the second cache, as the scores of attention do not.
    pub static FUSE_PRODUCTS = "terrace-fuse-products" on functions, options Target, |pass, target| run(pass, target, product_groups)
}

/// So many ops already keep their rows from staying in the cache.
const MOST_MEMBERS: usize = 32;

/// With fewer rows in a block, a product spends its time packing.
const FEWEST_PRODUCT_ROWS: i64 = 24;

/// A group, and how many steps of its innermost row loop a block takes.
type Plan = (Group, i64);

fn run(pass: &mut PassContext, target: &Target, plan: fn(&Body, &[Op], &Target) -> Vec<Plan>) -> Result<()> {
    let ir = &*pass.ir;
    let blocks = ir.root().walk(ir).flat_map(|op| op.regions(ir)).flat_map(|region| region.blocks(ir));
    let ops = |block: Block| block.ops(ir).filter(|&op| !is_transparent(ir, op)).collect::<Vec<_>>();
    for (group, tile) in blocks.flat_map(|block| plan(ir, &ops(block), target)).collect::<Vec<_>>() {
        group.build(&mut pass.rewriter(group.members[group.members.len() - 1].nest.op.op), tile);
    }
    Ok(())
}

/// The ops, with each fill that only starts the op after it left to that op.
fn with_fills(ir: &Body, ops: &[Op]) -> Vec<(Op, Option<Member>)> {
    let mut list: Vec<(Op, Option<Member>)> = Vec::new();
    for &op in ops {
        let member = Member::of(ir, op);
        list.pop_if(|last| member.as_ref().is_some_and(|member| member.fill == Some(last.0)));
        list.push((op, member));
    }
    list
}

/// The runs of neighbours that have the same rows. Some are empty.
pub fn neighbours(ir: &Body, ops: &[Op], target: &Target) -> Vec<Group> {
    let mut groups = vec![Group::default()];
    for (_, member) in with_fills(ir, ops) {
        let member = member.filter(|member| !member.leading.is_empty());
        let group = groups.last_mut().expect("there is a group");
        match member.map(|member| group.join(ir, member, target)) {
            Some(None) => {}
            Some(Some(member)) => groups.push(Group::of(ir, member)),
            None => groups.push(Group::default()),
        }
    }
    groups
}

fn row_groups(ir: &Body, ops: &[Op], target: &Target) -> Vec<Plan> {
    let plan = |group: Group| {
        let has_reduction = group.members.iter().any(|member| member.nest.loops.iter().any(|each| each.is_reduction));
        let is_fed = group.members.iter().filter(|member| member.nest.loops.len() > group.rows.len()).count() > 1;
        let l1 = f64::from(target.l1_bytes);
        let pays = has_reduction && is_fed && group.row_bytes() * group.row_count() >= l1;
        // A row is mostly read, kept as a temporary, and written.
        let tile = (pays && group.row_bytes() <= f64::from(target.l2_bytes) / 4.0).then(|| group.tile(l1 / 3.0))?;
        Some((group, tile))
    };
    neighbours(ir, ops, target).into_iter().filter_map(plan).collect()
}

fn product_groups(ir: &Body, ops: &[Op], target: &Target) -> Vec<Plan> {
    let (list, mut plans, mut next) = (with_fills(ir, ops), Vec::new(), 0);
    while let Some(first) = list.get(next) {
        next += 1;
        let Some(mut group) = first.1.clone().filter(|member| member.is_product).map(|member| Group::of(ir, member))
        else {
            continue;
        };
        for (taken, (op, member)) in list[next..].iter().take(MOST_MEMBERS).enumerate() {
            let Some(member) = member.clone().filter(|_| !group.is_independent_of(ir, *op)) else {
                if group.is_independent_of(ir, *op) { continue } else { break }
            };
            let is_last = member.is_product;
            if group.join(ir, member, target).is_some() {
                break;
            }
            if is_last {
                if let Some(tile) = group.product_tile(ir, target) {
                    plans.push((group, tile));
                    next += taken + 1;
                }
                break;
            }
        }
    }
    plans
}

#[derive(Clone)]
pub struct Member {
    pub nest: Nest,
    pub fill: Option<Op>,
    is_product: bool,
    /// The op's loops that can be cut into blocks by taking views of its operands, in order.
    leading: Vec<u32>,
    /// Its loop for each of the group's rows.
    pub rows: Vec<u32>,
}

impl Member {
    fn of(ir: &Body, op: Op) -> Option<Self> {
        let is_traced = |&operand: &Value| !operand.ty(ir).is_memref(ir) || storage(ir, operand) != Storage::Unknown;
        let nest =
            Nest::of(ir, op).filter(|nest| nest.loaded(ir).is_empty() && op.operands(ir).iter().all(is_traced))?;
        let can_cut = |dim: &u32| {
            nest.op.maps.iter().flat_map(|map| &map.results).all(|at| at.as_dim().is_some() || !at.uses_dim(*dim))
        };
        let is_product =
            MultiplyAdd::of(ir, &nest.op).is_some_and(|product| product.0[0].operand != product.0[1].operand);
        let leading = nest
            .loops
            .iter()
            .take_while(|each| !each.is_reduction)
            .map(|each| each.dim as u32)
            .take_while(can_cut)
            .collect();
        Some(Self { fill: nest.fill(ir), is_product, leading, rows: Vec::new(), nest })
    }

    fn buffers(&self, ir: &Body) -> Vec<(usize, Value)> {
        self.nest
            .op
            .op
            .operands(ir)
            .iter()
            .copied()
            .enumerate()
            .filter(|(_, buffer)| buffer.ty(ir).is_memref(ir))
            .collect()
    }

    /// For each dimension of an operand, which of the first `depth` rows runs along it.
    fn row_dims(&self, operand: usize, depth: usize) -> Vec<Option<usize>> {
        let row = |subscript: &AffineExpr| self.rows[..depth].iter().position(|&dim| subscript.as_dim() == Some(dim));
        self.nest.op.maps[operand].results.iter().map(row).collect()
    }

    fn writes(&self, operand: usize) -> bool {
        self.nest.outputs().contains(&operand)
    }
}

/// One use of some memory by a member.
struct Touch {
    buffer: Value,
    member: usize,
    operand: usize,
}

#[derive(Default)]
pub struct Group {
    pub members: Vec<Member>,
    /// The sizes of the loops that all members share.
    pub rows: Vec<i64>,
    touches: HashMap<Storage, Vec<Touch>>,
}

impl Group {
    fn of(ir: &Body, mut first: Member) -> Self {
        let sizes = first.nest.op.loop_sizes(ir);
        let mut group =
            Self { rows: first.leading.iter().map(|&dim| sizes[dim as usize]).collect(), ..Self::default() };
        first.rows = first.leading.clone();
        group.add(ir, first);
        group
    }

    fn add(&mut self, ir: &Body, member: Member) {
        for (operand, buffer) in member.buffers(ir) {
            self.touches.entry(storage(ir, buffer)).or_default().push(Touch {
                buffer,
                member: self.members.len(),
                operand,
            });
        }
        self.members.push(member);
    }

    fn touches_of(&self, ir: &Body, buffer: Value) -> impl Iterator<Item = &Touch> {
        self.touches.get(&storage(ir, buffer)).into_iter().flatten()
    }

    /// Whether `op` can stay where it is while the members move past it.
    fn is_independent_of(&self, ir: &Body, op: Op) -> bool {
        let Some(other) = Nest::of(ir, op) else { return false };
        let conflicts = |buffer: Value, is_written: bool| {
            let mut touches = self.touches.values().flatten();
            touches.any(|touch| {
                (is_written || self.members[touch.member].writes(touch.operand))
                    && may_overlap(ir, touch.buffer, buffer)
            })
        };
        !other.op.inputs.iter().copied().chain(other.loaded(ir)).any(|input| conflicts(input, false))
            && !other.op.outputs.iter().any(|&output| conflicts(output, true))
    }

    /// The loop of `member` that goes with a row: the one that runs along the same dimension of a buffer, or else the one
    /// in the same place if it is known to be as long.
    fn loop_for(&self, ir: &Body, member: &Member, row: usize) -> Option<u32> {
        let shared = member.buffers(ir).into_iter().find_map(|(operand, buffer)| {
            let mut touches = self.touches_of(ir, buffer).filter(|touch| touch.buffer == buffer);
            let dim = touches.find_map(|touch| {
                self.members[touch.member].row_dims(touch.operand, row + 1).iter().position(|&at| at == Some(row))
            })?;
            member.nest.op.maps[operand].results[dim].as_dim()
        });
        let is_as_long =
            |dim: &u32| self.rows[row] != DYNAMIC && member.nest.op.loop_sizes(ir)[*dim as usize] == self.rows[row];
        let dim = shared.or_else(|| member.leading.get(row).copied().filter(is_as_long))?;
        let is_placed =
            if member.is_product { member.leading.contains(&dim) } else { member.leading.get(row) == Some(&dim) };
        (is_placed && !member.rows.contains(&dim)).then_some(dim)
    }

    /// Takes `member` in with as many rows as leave each block depending only on itself, or else gives it back.
    fn join(&mut self, ir: &Body, mut member: Member, target: &Target) -> Option<Member> {
        while let Some(dim) =
            (member.rows.len() < self.rows.len()).then(|| self.loop_for(ir, &member, member.rows.len())).flatten()
        {
            member.rows.push(dim);
        }
        let is_independent = |depth: &usize| {
            member.buffers(ir).into_iter().all(|(operand, buffer)| {
                let mut earlier = self
                    .touches_of(ir, buffer)
                    .filter(|touch| member.writes(operand) || self.members[touch.member].writes(touch.operand));
                earlier.all(|touch| {
                    touch.buffer == buffer
                        && self.members[touch.member].row_dims(touch.operand, *depth)
                            == member.row_dims(operand, *depth)
                })
            })
        };
        let still_fits = |depth: &usize| {
            let lost: f64 = self.rows[*depth..].iter().map(|&size| typical(size) as f64).product();
            *depth == self.rows.len() || self.row_bytes() * lost <= f64::from(target.l2_bytes) / 4.0
        };
        let depth = (1..=member.rows.len()).rev().find(is_independent).filter(still_fits);
        let Some(depth) = depth.filter(|_| self.members.len() < MOST_MEMBERS) else { return Some(member) };
        self.rows.truncate(depth);
        self.add(ir, member);
        None
    }

    fn row_count(&self) -> f64 {
        self.rows.iter().map(|&size| typical(size) as f64).product()
    }

    /// About how much memory the busiest member goes through for a row. A product mostly reads what stays in the cache.
    fn row_bytes(&self) -> f64 {
        let elements = |member: &Member| {
            let counted = member.nest.loops.iter().filter(|each| !(member.is_product && each.is_reduction));
            counted.map(|each| each.size as f64).product::<f64>()
        };
        4.0 * self.members.iter().map(elements).fold(0.0, f64::max) / self.row_count()
    }

    /// The most steps of the innermost row loop that divide it, and take at most `bytes`.
    fn tile(&self, bytes: f64) -> i64 {
        let innermost = self.rows[self.rows.len() - 1].max(1);
        (1..=((bytes / self.row_bytes()) as i64).min(innermost)).rev().find(|size| innermost % size == 0).unwrap_or(1)
    }

    fn product_tile(&self, ir: &Body, target: &Target) -> Option<i64> {
        let (l2, depth) = (f64::from(target.l2_bytes), self.rows.len());
        // What a product does not cut along the innermost rows, it packs again for each block.
        let is_light = |member: &Member| {
            member.buffers(ir).into_iter().all(|(operand, buffer)| {
                let rows = member.row_dims(operand, depth);
                let uncut = buffer.ty(ir).shape(ir).iter().zip(&rows).filter(|(_, row)| row.is_none());
                let bytes = 4.0 * uncut.map(|(&size, _)| typical(size) as f64).product::<f64>();
                rows.contains(&Some(depth - 1))
                    || bytes <= l2 / 2.0 && buffer.defined_by::<memref::GetGlobal>(ir).is_none()
            })
        };
        let has_reduction = self
            .members
            .iter()
            .any(|member| !member.is_product && member.nest.loops.iter().any(|each| each.is_reduction));
        let pays = has_reduction
            && self.row_bytes() * self.row_count() > l2
            && self.members.iter().filter(|member| member.is_product).all(is_light);
        pays.then(|| self.tile(l2 / 4.0)).filter(|&tile| tile >= FEWEST_PRODUCT_ROWS)
    }

    pub fn ops(&self) -> impl Iterator<Item = Op> {
        self.members.iter().flat_map(|member| member.fill.into_iter().chain([member.nest.op.op]))
    }

    /// Whether no op outside the group sees what the buffer holds.
    pub fn is_temporary(&self, ir: &Body, buffer: Value) -> bool {
        let is_fresh = buffer
            .defined_by::<memref::Alloc>(ir)
            .is_some_and(|alloc| alloc.block(ir) == self.members[0].nest.op.op.block(ir));
        let is_written = self.touches_of(ir, buffer).any(|touch| self.members[touch.member].writes(touch.operand));
        is_fresh && is_written && buffer.users(ir).all(|user| self.ops().any(|op| op == user))
    }

    fn build(&self, b: &mut Builder, innermost: i64) {
        let (depth, first) = (self.rows.len(), &self.members[0]);
        let (tile, bounds) = ([vec![1; depth - 1], vec![innermost]].concat(), first.nest.op.loop_bounds(b));
        let count = |row: usize| {
            if self.rows[row] == DYNAMIC {
                bounds[first.rows[row] as usize]
            } else {
                (self.rows[row] / tile[row]).into()
            }
        };
        let counts: Vec<Mixed> = (0..depth).map(count).collect();
        let buffers = self.members.iter().flat_map(|member| member.buffers(b)).map(|(_, buffer)| buffer);
        let temporaries: Vec<Value> = buffers.filter(|&buffer| self.is_temporary(b, buffer)).collect();
        let steps = self.members.iter().map(|member| member.nest.iterations()).sum();
        let kernel = loops::tasks(b, &counts, steps, |b, block| {
            let starts: Vec<Mixed> = block.iter().zip(&tile).map(|(number, &step)| number.times(b, step)).collect();
            let mut views = HashMap::default();
            for member in &self.members {
                let mut operands = member.nest.op.op.operands(b).to_vec();
                for (operand, whole) in member.buffers(b) {
                    let rows = member.row_dims(operand, depth);
                    if rows.iter().any(Option::is_some) {
                        let place = |(dim, row): (usize, &Option<usize>)| match *row {
                            Some(row) => (starts[row], tile[row].into()),
                            None => (loops::ZERO, tensor::size(b, whole, dim)),
                        };
                        let (offsets, sizes) = rows.iter().enumerate().map(place).unzip();
                        let slice = Slice::new(offsets, sizes);
                        let is_own = temporaries.contains(&whole) && !slice.shape().contains(&DYNAMIC);
                        operands[operand] = *views.entry((whole, rows)).or_insert_with(|| match is_own {
                            true => memref::alloc(b, whole.ty(b).with_shape(b.cx, &slice.shape()), &[], &[]),
                            false => memref::view_of(b, whole, &slice),
                        });
                    }
                }
                if let Some(fill) = member.fill {
                    linalg::build_fill(b, fill.operand(b, 0), operands[member.nest.outputs().start]);
                }
                let copy = b.copy(member.nest.op.op, &mut Mapping::default());
                copy.set_operands(b, &operands);
                count_from(b, copy, &member.rows, &starts);
            }
        });
        loops::note_work(b, kernel, self.members.iter().map(|member| &member.nest), &temporaries);
        self.ops().for_each(|op| op.erase(b));
        for alloc in temporaries.into_iter().filter_map(|buffer| buffer.defining_op(b)).collect::<Vec<_>>() {
            if !alloc.is_erased(b) && alloc.is_unused(b) {
                alloc.erase(b);
            }
        }
    }
}

/// Has the body of `op` see each of the `loops` begin at its start.
fn count_from(b: &mut Builder, op: Op, loops: &[u32], starts: &[Mixed]) {
    for index in op.find_all::<linalg::Index>(b) {
        if let Some((_, start)) = loops.iter().zip(starts).find(|(dim, _)| i64::from(**dim) == index.dim(b)) {
            let (dim, b) = (index.dim(b), &mut b.at(Point::Before(*index)));
            let counter = linalg::index(b, dim);
            let counter = start.plus(b, counter).to_value(b);
            index.replace(b, &[counter]);
        }
    }
}
