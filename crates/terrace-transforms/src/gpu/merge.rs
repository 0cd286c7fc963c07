//! One module for all kernels.

use super::{Names, identifier, kernel_reference};
use terrace_dialects::gpu::{self, LaunchFunc};
use terrace_ir::builtin::Module;
use terrace_ir::prelude::*;
use terrace_ir::text::PrintOptions;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Moves all kernels into one new `gpu.module`, which has no target yet. Of identical kernels, one stays.
    pub static MERGE_GPU_MODULES = "terrace-merge-gpu-modules" on module, merge
}

/// Moves the ops of the symbol table `from` to `point` in `to`. Each symbol gets the name that `rename` gives it, and so
/// do the references to it. With `None` it is dropped: the table that it goes to has that symbol already.
pub fn move_symbols(mut from: Body, to: &mut Body, point: Point, mut rename: impl FnMut(&Body, Op) -> Option<Name>) {
    let (cx, ops) = (from.context(), from.root().region(&from, 0).ops(&from).collect::<Vec<_>>());
    let mut names = HashMap::default();
    for &op in &ops {
        match op.symbol_name(&from).map(|old| (old, rename(&from, op))) {
            Some((old, Some(new))) => {
                names.insert(old, new);
                op.set_attr(&mut from, "sym_name", new.attr());
            }
            Some((_, None)) => op.erase(&mut from),
            None => {}
        }
    }
    for op in ops {
        if op.is_erased(&from) {
            continue;
        }
        let (ir, root) = op.home_mut(&mut from);
        redirect(ir, root, &names);
        match op.take_nested(&mut from) {
            Some(body) => Builder::new(&cx, to, point, Loc::UNKNOWN).insert_body(body),
            None => to.copy_op(Some(&from), op, point, &mut Mapping::default()),
        };
    }
}

fn redirect(ir: &mut Body, root: Op, names: &HashMap<Name, Name>) {
    for op in root.post_order(ir) {
        let renamed = |(field, attr): (&'static str, Attr)| Some((field, *names.get(&attr.get::<FlatSymbolRef>(ir)?)?));
        for (field, name) in op.inherent_attrs(ir).filter_map(renamed).collect::<Vec<_>>() {
            let reference = Attr::symbol_ref(ir, name);
            op.set_attr(ir, field, reference);
        }
    }
}

/// The text of a kernel or a declaration that refers to no symbol, and so means the same in any module.
fn likeness(module: &Body, op: Op) -> Option<String> {
    let ir = op.nested(module).filter(|_| op.is_declaration(module) || op.attr(module, gpu::KERNEL).is_some())?;
    let stands_alone = ir.root().walk(ir).all(|op| op.symbol_refs(ir).is_empty());
    stands_alone.then(|| terrace_ir::text::print(ir, &PrintOptions::default()))
}

fn merge(pass: &mut PassContext) -> Result<()> {
    let (cx, ir) = (pass.cx, &mut *pass.ir);
    let modules: Vec<gpu::Module> = Module::block(ir).ops(ir).filter_map(|op| op.cast(ir)).collect();
    let Some(&first) = modules.first() else { return Ok(()) };
    let (name, loc) = (first.sym_name(ir), first.loc(ir));
    let mut merged = gpu::Module::empty(cx, loc, name.text(cx));
    let end = Point::End(gpu::Module::block(&merged));
    let (mut taken, mut alike, mut moved) = (Names::default(), HashMap::default(), HashMap::default());
    for module in modules {
        let (old_module, Some(body)) = (module.sym_name(ir), module.take_nested(ir)) else { continue };
        move_symbols(body, &mut merged, end, |from, op| {
            let (old, text) = (op.symbol_name(from)?, likeness(from, op));
            let twin = text.as_ref().and_then(|text| alike.get(text).copied());
            let wanted = if op.is_declaration(from) { old.text(cx).into() } else { identifier(old.text(cx)) };
            let new = twin.unwrap_or_else(|| Name::new(cx, &taken.take(&wanted)));
            moved.insert([old_module, old], new);
            alike.extend(text.map(|text| (text, new)));
            twin.is_none().then_some(new)
        });
    }
    let end = Point::End(Module::block(ir));
    Builder::new(cx, ir, end, loc).insert_body(merged);
    pass.each_nested(|inner| {
        inner.for_each::<LaunchFunc>(|launch, rw| {
            if let Some(&kernel) = moved.get(&launch.kernel_names(rw)) {
                launch.set_kernel(rw, kernel_reference(cx, name, kernel));
            }
            Ok(())
        })
    })
}
