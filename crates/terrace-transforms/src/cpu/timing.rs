//! Timing the kernels of a program.

use super::loops::WORK;
use super::outline::KERNEL;
use terrace_dialects::arith;
use terrace_dialects::func::{self, Func};
use terrace_ir::Visibility;
use terrace_ir::builtin::Module;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Has the runtime time each call of a kernel, and lists in the module what each call does.
    pub static TIME_KERNELS = "terrace-time-kernels" on module, run
}

/// The module's attribute with the `places` of the source ops and the `work` of each call that is timed.
pub const KERNEL_TABLE: &str = "terrace.kernels";

/// A call's attribute with those places.
pub(super) const PLACES: &str = "terrace.places";

/// Ends the lap of the given number: 0 is for the code between kernels, and -1 for what came before the entry.
const LAP: &str = "terrace_rt_lap";

fn lap(b: &mut Builder, point: Point, number: i64) {
    let b = &mut b.at(point);
    let number = arith::constant_int(b, Type::I64, number);
    func::Call::build(b, &[], &[number], Name::new(b.cx, LAP));
}

fn run(pass: &mut PassContext) -> Result<()> {
    let (cx, mut table) = (pass.cx, Vec::new());
    let is_caller =
        |op: &Op| op.is::<Func>(pass.ir) && !op.is_declaration(pass.ir) && op.attr(pass.ir, KERNEL).is_none();
    let functions: Vec<Op> = Module::block(pass.ir).ops(pass.ir).filter(is_caller).collect();
    for ir in pass.ir.nested_bodies_mut(&functions) {
        let function = Func::wrap(ir.root());
        let (start, loc) = (Point::start(ir, function.body(ir).entry(ir)), function.loc(ir));
        let b = &mut Builder::new(cx, ir, start, loc);
        if function.visibility(b) == Visibility::Public {
            lap(b, start, -1);
            function.find_all::<func::Return>(b).into_iter().for_each(|end| lap(b, Point::Before(*end), 0));
        }
        for call in function.find_all::<func::Call>(b) {
            let Some(places) = call.attr(b, PLACES) else { continue };
            let entries = [("places", Some(places)), ("work", call.attr(b, WORK))];
            table.push(Attr::dict(
                cx,
                entries.into_iter().filter_map(|(name, value)| Some((Name::new(cx, name), value?))),
            ));
            let after = Point::after(b, *call);
            lap(b, Point::Before(*call), 0);
            lap(b, after, table.len() as i64);
        }
    }
    let (root, end) = (pass.ir.root(), Point::End(Module::block(pass.ir)));
    root.set_attr(pass.ir, KERNEL_TABLE, Attr::array(cx, table));
    let mut declaration = Func::declare(cx, Loc::UNKNOWN, LAP, &[Type::I64], &[]);
    declaration.root().set_visibility(&mut declaration, Visibility::Private);
    Builder::new(cx, pass.ir, end, Loc::UNKNOWN).insert_body(declaration);
    Ok(())
}
