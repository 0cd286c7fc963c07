//! Passes that turn ops of `math` into calls, one for each element.

use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::{func, math, scf, vector};
use terrace_ir::Visibility;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, Rewriter, pass};

pass! {
    /// Turns the ops of `math` that the C library has into calls of it.
    pub static CONVERT_MATH_TO_LIBM = "convert-math-to-libm" on any, |pass| each_op(pass, call_library)
}

pass! {
    /// Turns integer powers into calls of private functions that it adds to the module.
    pub static CONVERT_MATH_TO_FUNCS = "convert-math-to-funcs" on any, options {
        /// Leave a `math.fpowi` whose exponent has fewer bits than this.
        min_width_of_fpowi_exponent: u32 = 1,
        /// Also turn `math.ctlz` into a call.
        convert_ctlz: bool,
    }, |pass, options| each_op(pass, |op, rw| call_own(op, rw, options))
}

/// The ops whose names are those of the library's functions.
const SAME_NAMES: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor fma log \
    log10 log1p log2 round roundeven sin sinh sqrt tan tanh trunc";

/// The most elements of a vector that get a call each.
const MOST_ELEMENTS: i64 = 1 << 16;

fn each_op(pass: &mut PassContext, rewrite: impl Fn(Op, &mut Rewriter) -> Option<()>) -> Result<()> {
    for op in pass.ir.root().post_order(pass.ir) {
        if op.def(pass.ir).dialect == &math::DIALECT && has_few_elements(pass.ir, op) {
            rewrite(op, &mut pass.rewriter(op));
        }
    }
    Ok(())
}

/// Whether the result of `op` is a scalar, or a vector that [`by_elements`] can take apart.
pub fn has_few_elements(ir: &Body, op: Op) -> bool {
    let ty = op.result(ir, 0).ty(ir);
    let is_short = ty.element_count(ir).is_some_and(|count| count <= MOST_ELEMENTS);
    !ty.is_shaped(ir) || ty.is_vector(ir) && !ty.is_scalable(ir) && is_short
}

/// Replaces `op` by what `build` makes of each element of its operands.
pub fn by_elements(op: Op, b: &mut Builder, build: impl Fn(&mut Builder, Values) -> Value) -> Option<()> {
    let (ty, operands) = (op.result(b, 0).ty(b), Values::from(op.operands(b)));
    let result = if ty.is_vector(b) {
        let lists: Vec<Values> =
            operands.iter().map(|&operand| vector::ToElements::build(b, operand).results(b)).collect();
        let results: Values =
            (0..lists[0].len()).map(|index| build(b, lists.iter().map(|list| list[index]).collect())).collect();
        vector::from_elements(b, ty, &results)
    } else {
        build(b, operands)
    };
    op.replace(b, &[result]);
    Some(())
}

fn insert_private(b: &mut Builder, mut function: Body, readnone: bool) {
    let root = function.root();
    root.set_visibility(&mut function, Visibility::Private);
    root.set_attr(&mut function, "llvm.readnone", readnone.then_some(Attr::UNIT));
    b.insert_body(function);
}

/// The C library's function for an op of `math`, and the type that it works in. For `rsqrt` it is `sqrt`.
pub fn library_function(ir: &Body, op: Op) -> Option<(String, Type)> {
    let name = match op.def(ir).mnemonic() {
        "absf" => "fabs",
        "powf" => "pow",
        "rsqrt" => "sqrt",
        name => SAME_NAMES.split(' ').find(|&known| known == name)?,
    };
    match op.result(ir, 0).ty(ir).element(ir) {
        Type::F64 => Some((name.into(), Type::F64)),
        Type::F32 | Type::F16 | Type::BF16 => Some((format!("{name}f"), Type::F32)),
        _ => None,
    }
}

fn call_library(op: Op, rw: &mut Rewriter) -> Option<()> {
    let ((name, wide), element) = (library_function(rw, op)?, op.result(rw, 0).ty(rw).element(rw));
    let inputs = vec![wide; op.operands(rw).len()];
    let callee =
        rw.declare(&name, |b| insert_private(b, func::Func::declare(b.cx, b.loc, &name, &inputs, &[wide]), true));
    by_elements(op, rw, |b, scalars| {
        let arguments: Values =
            scalars.into_iter().map(|x| if element == wide { x } else { arith::extf(b, wide, x) }).collect();
        let mut result = func::Call::build(b, &[wide], &arguments, callee).result(b, 0);
        if op.is::<math::Rsqrt>(b) {
            let one = arith::constant_number(b, wide, 1.0);
            result = arith::divf(b, one, result);
        }
        if element == wide { result } else { arith::truncf(b, element, result) }
    })
}

fn call_own(op: Op, rw: &mut Rewriter, options: &Options) -> Option<()> {
    let types: Types = op.operand_types(rw).iter().map(|ty| ty.element(rw)).collect();
    let bits = types.last().filter(|ty| ty.is_int(rw))?.width(rw)?;
    let (named, define): (_, fn(&mut Builder, &[Value]) -> Value) = match op.def(rw).mnemonic() {
        "ipowi" => (1, integer_power),
        "fpowi" if bits >= options.min_width_of_fpowi_exponent => (2, float_power),
        "ctlz" if options.convert_ctlz => (1, leading_zeros),
        _ => return None,
    };
    let suffix: String = types[..named].iter().map(|ty| format!("_{}", ty.show(rw))).collect();
    let name = format!("__mlir_math_{}{suffix}", op.def(rw).mnemonic());
    let fill = |b: &mut Builder, arguments: &[Value]| Values::from_slice(&[define(b, arguments)]);
    let callee =
        rw.declare_last(&name, |b| insert_private(b, func::Func::define(b.cx, b.loc, &name, &types, fill), false));
    by_elements(op, rw, |b, scalars| func::Call::build(b, &types[..1], &scalars, callee).result(b, 0))
}

fn number(b: &mut Builder, like: Value, value: f64) -> Value {
    let ty = like.ty(b);
    arith::constant_number(b, ty, value)
}

/// Builds a loop that shifts `bits` right until none is left. `step` gets the bits left and the carried values.
fn over_bits<const N: usize>(
    b: &mut Builder,
    bits: Value,
    initial: [Value; N],
    step: impl FnOnce(&mut Builder, Value, [Value; N]) -> [Value; N],
) -> Value {
    let (zero, one, initial) = (number(b, bits, 0.0), number(b, bits, 1.0), [&initial[..], &[bits]].concat());
    let types = b.types_of(&initial);
    let repeat = scf::While::build(b, &types, &initial);
    let (before, after) = (repeat.region(b, 0), repeat.region(b, 1));
    let (test, carried) = &mut b.in_new_block(before, &types);
    let goes_on = arith::cmpi(test, carried[N], zero, CmpIPredicate::Ne);
    scf::Condition::build(test, goes_on, carried);
    let (body, carried) = &mut b.in_new_block(after, &types);
    let next = step(body, carried[N], std::array::from_fn(|index| carried[index]));
    // A shift of an `i1` by its width would be poison.
    let rest = if types[N] == Type::I1 { zero } else { arith::shrui(body, carried[N], one) };
    scf::Yield::build(body, &[&next[..], &[rest]].concat());
    repeat.result(b, 0)
}

/// `base` to the power of the unsigned `exponent`, by squaring and multiplying.
fn power(b: &mut Builder, base: Value, exponent: Value, multiply: fn(&mut Builder, Value, Value) -> Value) -> Value {
    let (one, lowest) = (number(b, base, 1.0), number(b, exponent, 1.0));
    over_bits(b, exponent, [one, base], |b, bits, [power, square]| {
        let (bit, product) = (arith::andi(b, bits, lowest), multiply(b, power, square));
        let is_set = arith::cmpi(b, bit, lowest, CmpIPredicate::Eq);
        [arith::select(b, is_set, product, power), multiply(b, square, square)]
    })
}

fn is_negative(b: &mut Builder, value: Value) -> Value {
    let zero = number(b, value, 0.0);
    arith::cmpi(b, value, zero, CmpIPredicate::Slt)
}

/// The least integer stays as it is, which is its magnitude when read as unsigned.
fn magnitude(b: &mut Builder, value: Value) -> Value {
    let zero = number(b, value, 0.0);
    let negated = arith::subi(b, zero, value);
    arith::maxsi(b, value, negated)
}

/// A negative exponent leaves nothing, but of 1 and -1, whose powers depend only on its parity.
fn integer_power(b: &mut Builder, arguments: &[Value]) -> Value {
    let (base, exponent) = (arguments[0], arguments[1]);
    let (result, size) = (power(b, base, exponent, arith::muli), magnitude(b, base));
    let (zero, one, inverts) = (number(b, base, 0.0), number(b, base, 1.0), is_negative(b, exponent));
    let is_not_unit = arith::cmpi(b, size, one, CmpIPredicate::Ne);
    let vanishes = arith::andi(b, inverts, is_not_unit);
    arith::select(b, vanishes, zero, result)
}

fn float_power(b: &mut Builder, arguments: &[Value]) -> Value {
    let (size, inverts) = (magnitude(b, arguments[1]), is_negative(b, arguments[1]));
    let (result, one) = (power(b, arguments[0], size, arith::mulf), number(b, arguments[0], 1.0));
    let inverse = arith::divf(b, one, result);
    arith::select(b, inverts, inverse, result)
}

fn leading_zeros(b: &mut Builder, arguments: &[Value]) -> Value {
    let (bits, width) = (arguments[0], arguments[0].ty(b).width(b).unwrap_or(0));
    let (all, one) = (number(b, bits, width.into()), number(b, bits, 1.0));
    over_bits(b, bits, [all], |b, _, [count]| [arith::subi(b, count, one)])
}
