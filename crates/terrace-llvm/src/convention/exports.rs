//! The functions through which C calls code that is compiled ahead of time. `runtime.mlir` does their checks.

use super::standalone::{link_runtime, local_name, localize, offer_only, rename};
use super::{Marked, context, is_buffer, load_members, member};
use crate::dialect::{self as llvm, FuncType, Linkage, StructType};
use terrace_dialects::{memref, quant};
use terrace_ir::builtin::Module;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, RunOptions};
use terrace_transforms::cpu::PARALLEL_CALL;

/// The function that gives the message of the calling thread's last call, or null if that succeeded.
pub const LAST_ERROR: &str = "terrace_last_error";
const ERROR_TEXT: &str = "terrace_last_error_text";

/// The words of the runtime's context.
const CONTEXT_WORDS: i64 = 12;

/// What a module offers. Either way, a result that is a struct, as a descriptor or several results are, is stored through
/// a pointer that comes first.
#[derive(Clone, Copy)]
pub enum Exports<'a> {
    /// `_mlir_ciface_NAME` for each entry, which takes and checks the addresses of descriptors; and [`LAST_ERROR`].
    Library { has_threads: bool },
    /// The only entry under this name, taking the fields of descriptors one by one; and `SYMBOL_last_error`.
    Snippet { symbol: &'a str },
}

/// Finishes a module of the llvm dialect whose entries are marked, so that it needs only the C library. Returns whether it
/// has taken anything from the runtime, which is for 64-bit Linux.
pub fn add_exports(module: &mut Body, exports: Exports) -> Result<bool> {
    let (cx, entries) = (&module.context(), Marked::all(module)?);
    if !matches!(exports, Exports::Library { has_threads: true }) {
        let stubs = module.stubs();
        for ir in module.nested_bodies_mut(&stubs) {
            ir.root().find_all::<llvm::Call>(ir).into_iter().for_each(|call| call.set_attr(ir, PARALLEL_CALL, None));
        }
    }
    PassContext::enter(module, RunOptions::default(), context::thread_through_all)?;
    localize(module);
    let (mut offered, mut bodies) = (HashMap::default(), Vec::new());
    let declared = Symbols::of(module, module.root());
    let mut offer = |name: &str, linkage: Linkage| offered.insert(Name::new(cx, name), linkage);
    let mut renamed = HashMap::default();
    let locals = match exports {
        Exports::Library { .. } => {
            for entry in &entries {
                let name = format!("_mlir_ciface_{}", entry.name.text(cx));
                offer(&name, Linkage::External);
                bodies
                    .extend(Wrapper { entry, name: &name, checks: true, can_fail: true, data: Vec::new() }.build(cx)?);
            }
            // Several libraries in one program share the last error.
            _ = [LAST_ERROR, ERROR_TEXT].map(|name| offer(name, Linkage::WeakOdr));
            Linkage::Internal
        }
        Exports::Snippet { symbol } => {
            let (entry, last_error) = (&entries[0], format!("{symbol}_last_error"));
            _ = [symbol, &last_error].map(|name| offer(name, Linkage::External));
            let can_fail = entry.results.iter().any(|&ty| is_buffer(cx, ty))
                || ["terrace_rt_fail", "terrace_rt_alloc"]
                    .iter()
                    .any(|name| declared.get(Name::new(cx, name)).is_some());
            bodies.extend(Wrapper { entry, name: symbol, checks: false, can_fail, data: Vec::new() }.build(cx)?);
            match can_fail {
                true => _ = renamed.insert(Name::new(cx, LAST_ERROR), Name::new(cx, &last_error)),
                false => bodies.push(no_error(cx, &last_error)),
            }
            Linkage::Private
        }
    };
    link_runtime(module)?;
    rename(module, &renamed);
    let (end, taken) = (Point::End(Module::block(module)), Symbols::of(module, module.root()));
    for body in bodies {
        if let Some(name) = body.root().symbol_name(&body).filter(|&name| taken.get(name).is_some()) {
            bail!("the name '{}' cannot be offered, as the program or its runtime uses it", name.text(cx));
        }
        Builder::new(cx, module, end, Loc::UNKNOWN).insert_body(body);
    }
    offer_only(module, &offered, locals)?;
    let mut names = module.stubs().into_iter().filter_map(|op| op.symbol_name(module));
    Ok(names.any(|name| name.text(cx).starts_with("rt.")))
}

fn no_error(cx: &Context, name: &str) -> Body {
    llvm::Func::define(cx, Loc::UNKNOWN, name, FuncType::of(cx, &[], Some(llvm::ptr(cx))), |b, _| {
        let null = llvm::mlir_zero(b, llvm::ptr(cx));
        llvm::Return::build(b, Some(null));
    })
}

struct Wrapper<'a> {
    entry: &'a Marked,
    name: &'a str,
    /// Whether it takes the addresses of descriptors, and checks what they hold.
    checks: bool,
    /// Without this, it needs nothing of the runtime.
    can_fail: bool,
    /// The constants that it uses.
    data: Vec<Body>,
}

impl Wrapper<'_> {
    /// The function and its constants.
    fn build(mut self, cx: &Context) -> Result<Vec<Body>> {
        let entry = self.entry;
        let buffers = entry.inputs.iter().map(|input| &input.0).chain(&entry.results).filter(|&&ty| is_buffer(cx, ty));
        if let Some(ty) = buffers.into_iter().find(|&&ty| element_bytes(cx, ty).is_none()) {
            return Err(error!("@{} cannot be offered, as C has no {}", entry.name.text(cx), ty.show(cx)).at(entry.loc));
        }
        let indirect = entry.returned.filter(|ty| ty.is::<StructType>(cx));
        let direct = entry.returned.filter(|_| indirect.is_none());
        let taken_as = |(ty, parts): &(Type, Vec<Type>)| {
            if self.checks && is_buffer(cx, *ty) { vec![llvm::ptr(cx)] } else { parts.clone() }
        };
        let taken: Types =
            indirect.map(|_| llvm::ptr(cx)).into_iter().chain(entry.inputs.iter().flat_map(taken_as)).collect();
        let mut function =
            llvm::Func::define(cx, entry.loc, self.name, FuncType::of(cx, &taken, direct), |b, given| {
                let (results, given) = given.split_at(usize::from(indirect.is_some()));
                self.fill(b, results.first().copied(), given)
            });
        if direct == Some(Type::I1) {
            // C reads the whole byte of a `bool`.
            let attrs = Attr::array(cx, [Attr::dict(cx, [(Name::new(cx, "llvm.zeroext"), Attr::UNIT)])]);
            function.root().set_attr(&mut function, "res_attrs", attrs);
        }
        self.data.push(function);
        Ok(self.data)
    }

    fn fill(&mut self, b: &mut Builder, results: Option<Value>, given: &[Value]) {
        let (entry, context_type) = (self.entry, llvm::array_of(b, CONTEXT_WORDS, Type::I64));
        let (context, slot) = (on_stack(b, context_type), entry.returned.map(|ty| (ty, on_stack(b, ty))));
        let (fresh, scratch) = (llvm::mlir_zero(b, context_type), slot.map(|(ty, _)| on_stack(b, ty)));
        llvm::Store::build(b, fresh, context);
        if self.can_fail {
            runtime(b, "rt.begin", &[context], None);
        }
        let arguments = if self.checks { self.take_all(b, context, given) } else { given.into() };
        if let Some(results) = results.filter(|_| self.checks) {
            let subject = self.subject(b, "the place for the results");
            runtime(b, "rt.require", &[context, results, subject], Some(Type::I1));
        }
        let failure = self.can_fail.then(|| self.failure(b, context, results));
        go_on_if_well(b, context, failure);
        let callee = local_name(b, entry.name);
        let returned = llvm::call(b, callee, &[&[context], &arguments[..]].concat(), entry.returned);
        go_on_if_well(b, context, failure);
        if let (Some((whole, slot)), Some(returned), Some(scratch)) = (slot, returned, scratch) {
            llvm::Store::build(b, returned, slot);
            for (index, &ty) in entry.results.iter().enumerate().filter(|(_, ty)| is_buffer(b.cx, **ty)) {
                let result = if entry.results.len() == 1 { slot } else { member(b, whole, slot, index) };
                let arguments = [&[context, result, scratch][..], &describe(b, ty)].concat();
                runtime(b, "rt.give", &arguments, None);
                go_on_if_well(b, context, failure);
            }
        }
        let value = slot.map(|(ty, slot)| llvm::load(b, ty, slot));
        results.zip(value).into_iter().for_each(|(results, value)| _ = llvm::Store::build(b, value, results));
        if self.can_fail {
            runtime(b, "rt.end", &[context], None);
        }
        llvm::Return::build(b, value.filter(|_| results.is_none()));
    }

    /// The arguments for the entry.
    fn take_all(&mut self, b: &mut Builder, context: Value, given: &[Value]) -> Values {
        let (cx, mut arguments) = (b.cx, Values::new());
        for (index, ((ty, parts), &given)) in self.entry.inputs.iter().zip(given).enumerate() {
            if !is_buffer(cx, *ty) {
                arguments.push(given);
                continue;
            }
            let is_row_major = ty.is_tensor(cx) || memref::has_identity_layout(cx, *ty);
            let layout = ty.strided(cx).filter(|_| !is_row_major);
            let (offset, strides) = layout.map_or((0, Vec::new()), |layout| (layout.offset, layout.strides));
            let expected = self.words(b, &[&[0, 0, offset], ty.shape(cx), &strides].concat());
            let (taken, subject) =
                (on_stack(b, llvm::struct_of(cx, parts)), self.subject(b, &format!("input {index}")));
            let (described, is_row_major) = (describe(b, *ty), llvm::int(b, Type::I1, is_row_major.into()));
            let all = [&[context, taken, given, expected][..], &described, &[is_row_major, subject]].concat();
            runtime(b, "rt.take", &all, None);
            arguments.extend(load_members(b, parts, taken));
        }
        arguments
    }

    /// A block that ends a failed call. Its results are zero, so freeing their buffers does no harm.
    fn failure(&self, b: &mut Builder, context: Value, results: Option<Value>) -> Block {
        let (region, returned) = (b.root().region(b, 0), self.entry.returned);
        let (mut b, _) = b.in_new_block(region, &[]);
        let (first, zero) = (b.block(), returned.map(|ty| llvm::mlir_zero(&mut b, ty)));
        runtime(&mut b, "rt.end", &[context], None);
        if let Some((results, zero)) = results.zip(zero) {
            let exists = runtime(&mut b, "rt.exists", &[results], Some(Type::I1)).expect("it has a result");
            let [clear, end] = [(); 2].map(|()| b.in_new_block(region, &[]).0.block());
            llvm::CondBr::build(&mut b, exists, &[], &[], clear, end);
            llvm::Store::build(&mut b.at(Point::End(clear)), zero, results);
            llvm::Br::build(&mut b.at(Point::End(clear)), &[], end);
            b.point = Point::End(end);
        }
        llvm::Return::build(&mut b, zero.filter(|_| results.is_none()));
        first
    }

    /// The start of a message about something of the entry's.
    fn subject(&mut self, b: &mut Builder, what: &str) -> Value {
        let place = self.entry.loc.file_position(b).map(|place| place + ": ").unwrap_or_default();
        let text = format!("{place}error: {what} of @{}", self.entry.name.text(b.cx));
        self.constant(b, |cx, name| llvm::Global::c_string(cx, Loc::UNKNOWN, name, text.as_bytes()))
    }

    fn words(&mut self, b: &mut Builder, words: &[i64]) -> Value {
        self.constant(b, |cx, name| {
            let (count, numbers) = (words.len() as i64, words.iter().map(|&word| Int::new(64, word)));
            let value = Attr::dense_ints(cx, Type::tensor(cx, &[count], Type::I64), numbers);
            let ty = llvm::array_of(cx, count, Type::I64);
            let mut global = llvm::Global::define(cx, Loc::UNKNOWN, name, ty, Linkage::Private, Some(value));
            llvm::Global::wrap(global.root()).set_constant(&mut global, true);
            global
        })
    }

    fn constant(&mut self, b: &mut Builder, define: impl FnOnce(&Context, &str) -> Body) -> Value {
        let name = format!("data.{}.{}", self.data.len(), self.name);
        self.data.push(define(b.cx, &name));
        llvm::address_of(b, Name::new(b.cx, &name))
    }
}

fn runtime(b: &mut Builder, name: &str, arguments: &[Value], result: Option<Type>) -> Option<Value> {
    llvm::call(b, Name::new(b.cx, name), arguments, result)
}

fn on_stack(b: &mut Builder, ty: Type) -> Value {
    let one = llvm::int(b, Type::I64, 1);
    llvm::alloca(b, llvm::ptr(b.cx), one, ty)
}

fn go_on_if_well(b: &mut Builder, context: Value, failure: Option<Block>) {
    let Some(failure) = failure else { return };
    let is_well = runtime(b, "rt.is_well", &[context], Some(Type::I1)).expect("it has a result");
    let region = b.root().region(b, 0);
    let rest = b.in_new_block(region, &[]).0.block();
    llvm::CondBr::build(b, is_well, &[], &[], rest, failure);
    b.point = Point::End(rest);
}

fn element_bytes(cx: &Context, buffer: Type) -> Option<usize> {
    let element = buffer.element(cx);
    let stored = quant::Storage::of(cx, element).map_or(element, |storage| Type::int(cx, storage.width));
    terrace_ir::Dense::element_size(cx, stored).map(usize::next_power_of_two)
}

/// The rank, the bytes of an element, and whether it is a tensor.
fn describe(b: &mut Builder, buffer: Type) -> [Value; 3] {
    let numbers = [buffer.rank(b), element_bytes(b, buffer).unwrap_or(0)];
    let [rank, bytes] = numbers.map(|number| llvm::int(b, Type::I64, number as i64));
    [rank, bytes, llvm::int(b, Type::I1, buffer.is_tensor(b.cx).into())]
}
