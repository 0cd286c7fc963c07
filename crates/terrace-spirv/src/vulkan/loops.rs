//! Noticing a loop that the driver has cut short, as lavapipe does once a thread has made 65,535 trips.

use crate::dialect::*;
use terrace_ir::prelude::*;

/// Has the kernel whose body is `ir` report a loop that did not end by its own test.
pub(super) fn check(cx: &Context, ir: &mut Body) {
    let (kernel, loc) = (ir.root(), ir.root().loc(ir));
    let (loops, exits, entry) =
        (kernel.find_all::<Loop>(ir), kernel.find_all::<Return>(ir), kernel.region(ir, 0).entry(ir));
    if loops.is_empty() {
        return;
    }
    let start = Point::start(ir, entry);
    let b = &mut Builder::new(cx, ir, start, loc);
    let (words, first, no) = (entry.argument(b, 0), int_constant(b, Type::I32, 0), int_constant(b, Type::I1, 0));
    let (word, was_cut) = (access_chain(b, words, &[first, first]), holding(b, no));
    // Counting from a constant would let the driver move the header's count to the end of the loop.
    let unknown = load(b, word);
    for op in loops {
        let blocks: Vec<Block> = op.body(b).blocks(b).collect();
        let [_, header, .., latch, _] = blocks[..] else { continue };
        b.move_before(*op);
        // A whole loop reaches its header once more often than it goes back there.
        let counters = [header, latch].map(|block| {
            let (counter, start) = (holding(b, unknown), Point::start(b, block));
            let b = &mut b.at(start);
            let (count, one) = (load(b, counter), int_constant(b, Type::I32, 1));
            let more = iadd(b, count, one);
            Store::build(b, counter, more);
            counter
        });
        b.point = Point::after(b, *op);
        let [tests, returns] = counters.map(|counter| load(b, counter));
        let (is_cut, earlier) = (iequal(b, tests, returns), load(b, was_cut));
        let any = logical_or(b, is_cut, earlier);
        Store::build(b, was_cut, any);
    }
    for exit in exits {
        b.move_before(*exit);
        let (is_cut, body) = (load(b, was_cut), Selection::build(b, &[], SelectionControl::NONE).body(b));
        let [header, report, end] = [(); 3].map(|()| body.add_block(b, &[], loc));
        BranchConditional::build(&mut b.at(Point::End(header)), is_cut, &[], &[], report, end);
        Merge::build(&mut b.at(Point::End(end)), &[]);
        b.point = Point::End(report);
        let mark = int_constant(b, Type::I32, super::arguments::LOOP_WAS_CUT);
        Store::build(b, word, mark);
        Branch::build(b, &[], end);
    }
}

/// A new variable, which is set to `value` here.
fn holding(b: &mut Builder, value: Value) -> Value {
    let pointer = pointer_to(b.cx, value.ty(b), StorageClass::Function);
    let own = variable(b, pointer, None, StorageClass::Function);
    Store::build(b, own, value);
    own
}
