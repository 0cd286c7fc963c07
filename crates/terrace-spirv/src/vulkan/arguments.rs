//! The arguments of a kernel as the runtime's Vulkan device takes them: one buffer of words, and then flat buffers.

use terrace_dialects::gpu::{self, Dimension};
use terrace_dialects::mixed::{Mixed, Slice};
use terrace_dialects::{arith, cf, complex, memref, scf};
use terrace_ir::function::Function;
use terrace_ir::prelude::*;

/// The word that the runtime sets to the first block along x of each dispatch.
const FIRST_BLOCK: i64 = 1;

/// What a kernel leaves in the first word to report a failure.
pub(super) const LOOP_WAS_CUT: i64 = -1;
const ASSERTION_FAILED: i64 = -2;

/// Checks that a kernel can take values of the type.
fn check(cx: &Context, ty: Type) -> Result<()> {
    let element = ty.element(cx);
    let scalar = element.complex_part(cx).unwrap_or(element.element(cx));
    let fits = match ty.is_memref(cx) {
        true => ty.strided(cx).is_some() && scalar.width(cx).is_some_and(|bits| bits >= 8 || scalar == element),
        false => !ty.is_shaped(cx) && scalar.width(cx).is_some_and(|bits| bits <= 64),
    };
    ensure!(fits, "takes {}, which cannot be passed to Vulkan", ty.show(cx));
    Ok(())
}

fn element_bytes(cx: &Context, element: Type) -> i64 {
    let (scalar, count) = match element.complex_part(cx) {
        Some(part) => (part, 2),
        None => (element.element(cx), element.element_count(cx).unwrap_or(1)),
    };
    (u64::from(scalar.width(cx).unwrap_or(64).div_ceil(8)) * count as u64).next_power_of_two() as i64
}

fn flat(cx: &Context, ty: Type) -> Type {
    let (shape, element) = ([DYNAMIC].into(), ty.element(cx));
    Type::new(cx, TypeData::MemRef { shape, element, layout: None, space: ty.memory_space(cx) })
}

/// The offset, the sizes and the strides that a memref's type states.
fn stated(cx: &Context, ty: Type) -> Vec<i64> {
    ty.strided(cx).map(|layout| [&[layout.offset], ty.shape(cx), &layout.strides].concat()).unwrap_or_default()
}

fn as_slice(numbers: &[Mixed]) -> Slice {
    let (sizes, strides) = numbers[1..].split_at(numbers.len() / 2);
    Slice { offsets: numbers[..1].to_vec(), sizes: sizes.to_vec(), strides: strides.to_vec() }
}

/// A scalar as i32, the low ones first.
fn to_words(b: &mut Builder, value: Value, has_wide_index: bool) -> Vec<Value> {
    let (ty, width) = (value.ty(b), value.ty(b).width(b).unwrap_or(0));
    let whole = match ty {
        Type::INDEX => arith::index_cast(b, if has_wide_index { Type::I64 } else { Type::I32 }, value),
        _ if ty.complex_part(b).is_some() => {
            return [complex::re(b, value), complex::im(b, value)].map(|part| to_words(b, part, false)).concat();
        }
        _ if ty.is_float(b) => arith::bitcast(b, Type::int(b.cx, width), value),
        _ => value,
    };
    let whole_type = whole.ty(b);
    match whole_type.width(b).unwrap_or(0) {
        ..32 => vec![arith::extui(b, Type::I32, whole)],
        32 => vec![whole],
        _ => {
            let places = arith::constant_int(b, whole_type, 32);
            [whole, arith::shrui(b, whole, places)].map(|half| arith::trunci(b, Type::I32, half)).into()
        }
    }
}

/// Reads the words of a kernel's first argument in turn.
struct Words {
    buffer: Value,
    next: i64,
    has_wide_index: bool,
}

impl Words {
    fn word(&self, b: &mut Builder, position: i64) -> Value {
        let position = arith::constant_index(b, position);
        memref::load(b, self.buffer, &[position])
    }

    /// The opposite of [`to_words`].
    fn take(&mut self, b: &mut Builder, ty: Type) -> Value {
        if let Some(part) = ty.complex_part(b) {
            let [real, imaginary] = [(); 2].map(|()| self.take(b, part));
            return complex::create(b, ty, real, imaginary);
        }
        let width = if ty.is_index() && !self.has_wide_index { 32 } else { ty.width(b).unwrap_or(64) };
        let (whole_type, low) = (Type::int(b.cx, width), self.word(b, self.next));
        self.next += i64::from(width.div_ceil(32));
        let whole = match width {
            ..32 => arith::trunci(b, whole_type, low),
            32 => low,
            _ => {
                let [low, high] = [low, self.word(b, self.next - 1)].map(|half| arith::extui(b, whole_type, half));
                let places = arith::constant_int(b, whole_type, 32);
                let high = arith::shli(b, high, places);
                arith::ori(b, low, high)
            }
        };
        match ty {
            Type::INDEX => arith::index_cast(b, ty, whole),
            _ if ty.is_float(b) => arith::bitcast(b, ty, whole),
            _ => whole,
        }
    }
}

/// Rewrites the kernel whose body is `ir`. After its own scalars, it is passed its blocks along x and its block's size.
pub(super) fn rewrite_kernel(cx: &Context, ir: &mut Body, knows_block: bool, has_wide_index: bool) -> Result<()> {
    let kernel = gpu::Func::wrap(ir.root());
    let (inputs, entry, loc) = (kernel.signature(ir).0, kernel.body(ir).entry(ir), kernel.loc(ir));
    inputs.iter().try_for_each(|&ty| check(cx, ty))?;
    let (old, queries) = (entry.arguments(ir), kernel.post_order(ir));
    let buffers: Types = inputs.iter().filter(|ty| ty.is_memref(cx)).map(|&ty| flat(cx, ty)).collect();
    let types = [&[Type::memref(cx, &[DYNAMIC], Type::I32)], &buffers[..]].concat();
    let new: Values =
        types.iter().enumerate().map(|(index, &ty)| entry.insert_argument(ir, inputs.len() + index, ty, loc)).collect();

    let start = Point::start(ir, entry);
    let (b, mut flat_buffers) = (&mut Builder::new(cx, ir, start, loc), new[1..].iter());
    let mut words = Words { buffer: new[0], next: FIRST_BLOCK + 1 + buffers.len() as i64, has_wide_index };
    for (argument, &ty) in old.into_iter().zip(&inputs) {
        let value = match ty.is_memref(cx).then(|| flat_buffers.next()).flatten() {
            Some(&buffer) => {
                let each = |number: i64| {
                    if number == DYNAMIC { Mixed::Dynamic(words.take(b, Type::INDEX)) } else { number.into() }
                };
                let layout = as_slice(&stated(cx, ty).into_iter().map(each).collect::<Vec<_>>());
                memref::reinterpret(b, ty, buffer, &layout)
            }
            None => words.take(b, ty),
        };
        argument.replace_uses(b, value);
    }
    let [blocks, x, y, z] = [(); 4].map(|()| words.take(b, Type::INDEX));
    let first_block = words.word(b, FIRST_BLOCK);
    let first_block = arith::index_cast(b, Type::INDEX, first_block);
    for op in queries {
        let Some(axis) = op.attr(b, "dimension").and_then(|axis| axis.get::<Dimension>(cx)) else { continue };
        let (result, is_along_x) = (op.result(b, 0), axis == Dimension::X);
        b.point = Point::after(b, op);
        if op.is::<gpu::GridDim>(b) && is_along_x {
            op.replace(b, &[blocks]);
        } else if op.is::<gpu::BlockDim>(b) && !knows_block {
            op.replace(b, &[[x, y, z][axis.value() as usize]]);
        } else if is_along_x && (op.is::<gpu::BlockId>(b) || op.is::<gpu::GlobalId>(b)) {
            let before = if op.is::<gpu::BlockId>(b) { first_block } else { arith::muli(b, first_block, x) };
            let sum = arith::AddI::build(b, result, before);
            let moved = sum.result(b);
            result.replace_uses_if(b, moved, |ir, used| used.user(ir) != *sum);
        }
    }
    for assertion in kernel.find_all::<cf::Assert>(b) {
        report_failure(b, assertion, words.buffer);
    }
    entry.retain_arguments(b, |index| index >= inputs.len());
    kernel.set_function_type(b, Type::function(cx, &types, &[]));
    kernel.set(b, gpu::Func::ARG_ATTRS, None);
    Ok(())
}

/// A shader cannot stop, so it goes on after leaving word.
fn report_failure(b: &mut Builder, assertion: cf::Assert, words: Value) {
    b.move_before(*assertion);
    let (holds, yes) = (assertion.arg(b), arith::constant_int(b, Type::I1, 1));
    let fails = arith::xori(b, holds, yes);
    scf::build_when(b, fails, |b| {
        let (mark, first) = (arith::constant_int(b, Type::I32, ASSERTION_FAILED), arith::constant_index(b, 0));
        memref::Store::build(b, mark, words, &[first]);
    });
    assertion.erase(b);
}

/// Has a launch pass what [`rewrite_kernel`] makes its kernel take. The builder is before it.
pub(super) fn rewrite_launch(b: &mut Builder, launch: gpu::LaunchFunc, has_wide_index: bool) {
    let cx = b.cx;
    let (mut buffers, mut scalars) = (Vec::new(), Vec::new());
    for value in launch.kernel_operands(b) {
        let ty = value.ty(b);
        if !ty.is_memref(cx) {
            scalars.push(value);
            continue;
        }
        let parts = memref::ExtractStridedMetadata::build(b, value).results(b);
        let each =
            |(number, &value): (i64, &Value)| if number == DYNAMIC { Mixed::Dynamic(value) } else { number.into() };
        let numbers: Vec<Mixed> = stated(cx, ty).into_iter().zip(&parts[1..]).map(each).collect();
        scalars.extend(
            numbers.iter().filter_map(|&number| if let Mixed::Dynamic(value) = number { Some(value) } else { None }),
        );
        let whole = Slice::at_origin(vec![Mixed::Dynamic(extent(b, &as_slice(&numbers)))]);
        buffers.push(memref::reinterpret(b, flat(cx, ty), parts[0], &whole));
    }
    for size in [launch.grid_size_x(b)].into_iter().chain(launch.block_size(b)) {
        scalars.push(if size.ty(b).is_index() { size } else { arith::index_cast(b, Type::INDEX, size) });
    }
    let sizes = buffers.iter().map(|buffer| element_bytes(cx, buffer.ty(b).element(cx)));
    let head: Vec<i64> = [buffers.len() as i64, 0].into_iter().chain(sizes).collect();
    let mut words: Vec<Value> = head.into_iter().map(|number| arith::constant_int(b, Type::I32, number)).collect();
    words.extend(scalars.into_iter().flat_map(|scalar| to_words(b, scalar, has_wide_index)));

    // One room serves every trip of a loop around the launch.
    let is_shared = |op: &Op| op.is::<terrace_dialects::scf::For>(b) || !op.has(b, Traits::AllocationScope);
    let scope = launch.ancestors(b).filter(|&op| op != *launch).find(|op| !is_shared(op)).unwrap_or(b.root());
    let start = Point::start(b, scope.region(b, 0).entry(b));
    let room = memref::alloca(&mut b.at(start), Type::memref(cx, &[words.len() as i64], Type::I32), &[], &[]);
    for (position, word) in (0..).zip(words) {
        let position = arith::constant_index(b, position);
        memref::Store::build(b, word, room, &[position]);
    }
    buffers.insert(0, memref::cast(b, Type::memref(cx, &[DYNAMIC], Type::I32), room));
    launch.set_group(b, gpu::LaunchFunc::KERNEL_OPERANDS, &buffers);
}

/// How many elements of its buffer a memref reaches, or 0 if it is empty.
fn extent(b: &mut Builder, layout: &Slice) -> Value {
    let (zero, one) = (arith::constant_index(b, 0), arith::constant_index(b, 1));
    let (offset, mut is_empty) = (layout.offsets[0].to_value(b), arith::constant_int(b, Type::I1, 0));
    let mut end = arith::addi(b, offset, one);
    for (size, stride) in layout.sizes.iter().zip(&layout.strides) {
        let (size, stride) = (size.to_value(b), stride.to_value(b));
        let (last, has_none) = (arith::subi(b, size, one), arith::cmpi(b, size, zero, arith::CmpIPredicate::Eq));
        let reach = arith::muli(b, last, stride);
        let forward = arith::maxsi(b, reach, zero);
        (end, is_empty) = (arith::addi(b, end, forward), arith::ori(b, is_empty, has_none));
    }
    arith::select(b, is_empty, zero, end)
}
