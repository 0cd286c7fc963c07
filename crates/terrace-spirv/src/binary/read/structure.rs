//! Turns the blocks that merge instructions mark out into selections and loops.

use super::Operands;
use crate::dialect::*;
use terrace_ir::prelude::*;
use terrace_ir::text::MAX_NESTING;

/// What a merge instruction says.
pub(super) struct Construct<'a> {
    pub header: Block,
    pub merge: Block,
    /// The continue target of a loop.
    pub resume: Option<Block>,
    pub control: Attr,
    pub place: Operands<'a>,
    pub loc: Loc,
}

/// Rebuilds the constructs of the function whose body is `ir`. Outer ones come first, as they do in a binary.
pub(super) fn rebuild(cx: &Context, ir: &mut Body, mut constructs: Vec<Construct>, end: &Operands) -> Result<()> {
    remove_unreachable(ir, &mut constructs, end)?;
    let resumes: HashSet<Block> = constructs.iter().filter_map(|construct| construct.resume).collect();
    let (mut headers, mut merges) = (HashSet::default(), HashSet::default());
    for construct in &constructs {
        if !headers.insert(construct.header) || !merges.insert(construct.merge) || construct.header == construct.merge {
            return Err(construct.place.error("shares a block with another construct, or merges into its own header"));
        }
    }
    for construct in &mut constructs {
        let header = construct.header;
        let has_other_role = merges.contains(&header) || resumes.contains(&header) && construct.resume != Some(header);
        if construct.resume.is_some() && (has_other_role || header.is_entry(ir)) {
            return Err(construct
                .place
                .error("is in a block that also ends or continues another construct, or begins the function"));
        }
        let is_bare =
            header.first_op(ir) == header.last_op(ir) && header.argument_count(ir) == 0 && !header.is_entry(ir);
        if let Some(choice) = header.last_op(ir).filter(|_| construct.resume.is_none() && (has_other_role || !is_bare))
        {
            construct.header = Block::split_at(ir, Point::Before(choice));
            Branch::build(&mut Builder::new(cx, ir, Point::End(header), construct.loc), &[], construct.header);
        }
    }
    let ends = ends_by_header(&constructs);
    for construct in &constructs {
        if construct.header.parent(ir).is_some_and(|parent| parent.ancestors(ir).count() >= MAX_NESTING) {
            return Err(construct.place.error(format!("is nested more than {MAX_NESTING} deep")));
        }
        match members(ir, construct, &ends) {
            Some(blocks) => {
                enclose(&mut Builder::new(cx, ir, Point::End(construct.merge), construct.loc), construct, blocks)?
            }
            None if construct.resume.is_some() => {
                return Err(construct.place.error("heads a loop that is not structured"));
            }
            // A region has one exit, so a selection with a `break` or a `continue` in it stays plain blocks.
            None => {}
        }
    }
    Ok(())
}

/// The merge block and the continue target of each header. They belong to the function even if no branch reaches them.
fn ends_by_header(constructs: &[Construct]) -> HashMap<Block, Vec<Block>> {
    constructs
        .iter()
        .map(|construct| (construct.header, [&[construct.merge], construct.resume.as_slice()].concat()))
        .collect()
}

/// The blocks that `starts` reach by `next`, breadth first.
fn reached(starts: &[Block], mut next: impl FnMut(Block) -> Vec<Block>) -> Vec<Block> {
    let (mut order, mut seen, mut done) = (Vec::new(), HashSet::default(), 0);
    for &start in starts {
        order.extend(seen.insert(start).then_some(start));
        while let Some(&block) = order.get(done) {
            order.extend(next(block).into_iter().filter(|&block| seen.insert(block)));
            done += 1;
        }
    }
    order
}

fn remove_unreachable(ir: &mut Body, constructs: &mut Vec<Construct>, end: &Operands) -> Result<()> {
    let body = ir.root().region(ir, 0);
    let ends = ends_by_header(constructs);
    let next = |block: Block| [&block.successors(ir)[..], ends.get(&block).map_or(&[], Vec::as_slice)].concat();
    let live: HashSet<Block> = reached(body.first_block(ir).as_slice(), next).into_iter().collect();
    constructs.retain(|construct| live.contains(&construct.header));
    let dead: Vec<Block> = body.blocks(ir).filter(|block| !live.contains(block)).collect();
    let is_live = |user: Op| {
        [user].into_iter().chain(user.ancestors(ir)).any(|op| op.block(ir).is_some_and(|block| live.contains(&block)))
    };
    if dead.iter().flat_map(|&block| defined_in(ir, block)).any(|value| value.users(ir).any(is_live)) {
        return Err(end.error("ends a function that uses a value of an unreachable block"));
    }
    let ops: Vec<Op> = dead.iter().flat_map(|block| block.ops(ir)).collect();
    ops.iter().for_each(|op| op.set_operands(ir, &[]));
    ops.into_iter().rev().for_each(|op| op.erase(ir));
    dead.into_iter().for_each(|block| block.erase(ir));
    Ok(())
}

fn defined_in(ir: &Body, block: Block) -> impl Iterator<Item = Value> {
    block.ops(ir).flat_map(|op| op.results(ir)).chain(block.arguments(ir))
}

/// The blocks of a construct, if they are entered only at its header and left only to its merge block.
fn members(ir: &Body, construct: &Construct, ends: &HashMap<Block, Vec<Block>>) -> Option<Vec<Block>> {
    let Construct { header, merge, resume, .. } = *construct;
    let region = header.region(ir);
    let next = |block: Block| {
        let unreached = ends.get(&block).into_iter().flatten().copied().filter(|end| end.incoming(ir).next().is_none());
        block.successors(ir).into_iter().chain(unreached).filter(|&next| next != merge).collect()
    };
    let blocks = reached(&[[header].as_slice(), resume.as_slice()].concat(), next);
    let inside: HashSet<Block> = blocks.iter().copied().collect();
    let is_exit = |block: &Block| block.last_op(ir).is_some_and(|end| end.is::<Merge>(ir));
    let is_sealed =
        |block: &Block| block.region(ir) == region && block.predecessors(ir).all(|from| inside.contains(&from));
    let goes_back = header.predecessors(ir).any(|from| inside.contains(&from));
    let fits =
        blocks[1..].iter().chain([&merge]).all(is_sealed) && !blocks.iter().any(is_exit) && !inside.contains(&merge);
    (fits && goes_back == resume.is_some()).then_some(blocks)
}

/// Moves a construct's blocks into the region of a new op, which goes at the start of its merge block.
fn enclose(b: &mut Builder, construct: &Construct, mut blocks: Vec<Block>) -> Result<()> {
    let Construct { header, merge, loc, .. } = *construct;
    let inside: HashSet<Block> = blocks.iter().copied().collect();
    let (back, entering): (Vec<_>, Vec<_>) =
        header.incoming(b).partition(|edge| edge.0.block(b).is_some_and(|from| inside.contains(&from)));
    let (region, carried, merged) = (Region::create(b), header.argument_types(b), merge.arguments(b));
    let mut entry = None;
    if construct.resume.is_some() {
        let latch = match back[..] {
            [(branch, _)] if branch.block(b) != Some(header) => branch.block(b).unwrap_or(header),
            [(branch, index)] => {
                let latch = Block::create(b, &carried, loc);
                let arguments = latch.arguments(b);
                Branch::build(&mut b.at(Point::End(latch)), &arguments, header);
                branch.set_successor(b, index, latch);
                latch
            }
            _ => return Err(construct.place.error("heads a loop with more than one way back")),
        };
        blocks.retain(|&block| block != latch);
        blocks.push(latch);
        entry = Some(region.add_block(b, &[], loc));
    }
    blocks.iter().for_each(|block| block.move_to(b, region, None));
    let types = b.types_of(&merged);
    let exit = region.add_block(b, &types, loc);
    merge.replace_uses(b, exit);
    entering.into_iter().for_each(|(branch, index)| branch.set_successor(b, index, merge));

    // The op gives what the merge block was passed, and then every value that is used after the construct.
    merged.iter().zip(exit.arguments(b)).for_each(|(old, new)| old.replace_uses(b, new));
    merge.retain_arguments(b, |_| false);
    let escapes = |value: &Value| value.users(b).any(|user| !region.contains(b, user));
    let escaping = blocks.iter().flat_map(|&block| defined_in(b, block)).filter(escapes);
    let given: Values = exit.arguments(b).into_iter().chain(escaping).collect();
    let mut state = OpState::new(if entry.is_some() { Loop::def() } else { Selection::def() }, loc);
    state.set(Loop::LOOP_CONTROL, construct.control);
    state.result_types = b.types_of(&given);
    state.regions.push(region);
    b.point = Point::start(b, merge);
    let op = b.create(state);
    for (value, result) in given.iter().zip(op.results(b)) {
        value.replace_uses_if(b, result, |ir, used| !region.contains(ir, used.user(ir)));
    }
    Merge::build(&mut b.at(Point::End(exit)), &given);
    if let Some(entry) = entry {
        let initial: Values = carried.into_iter().map(|ty| merge.add_argument(b, ty, loc)).collect();
        Branch::build(&mut b.at(Point::End(entry)), &initial, header);
    }
    Ok(())
}
