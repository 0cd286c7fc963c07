//! The conversions into the dialect.
//!
//! A pattern builds SPIR-V ops and hands their results to [`finish`], which declines if the target lacks one of them.

mod arith;
mod casts;
mod complex;
mod control;
mod emulation;
mod func;
mod gpu;
mod math;
mod memory;
mod memref;
mod passes;
mod scf;
mod spaces;
mod tensor;
mod types;
mod vector;
mod wide;

pub use gpu::CONVERT_GPU_TO_SPIRV;
pub(crate) use gpu::{convert_module, nest};
pub use passes::*;
pub use spaces::MAP_STORAGE_CLASS;

use crate::dialect::{self as spirv, Capability, DIALECT};
use crate::requirements::{Allowed, Needs};
use terrace_ir::prelude::*;
use terrace_rewrite::{ConversionPattern, Converter};

type SpirvConverter<'a> = Converter<'a, Lowering>;
type Patterns = &'static [ConversionPattern<Lowering>];

/// What the target has, and what is done about what it lacks.
struct Lowering {
    allowed: Allowed,
    index: Type,
    /// Whether a narrow scalar that the target lacks is held in 32 bits.
    emulates_narrow: bool,
    /// Whether a float of 8 bits or fewer is held as an integer.
    emulates_small_floats: bool,
    /// The bits that an `i1` takes in a buffer.
    bool_bits: u32,
    /// The least that any other element takes in a buffer.
    least_bits: u32,
    /// The ops with lower ids have been checked against the target.
    checked_ops: usize,
    /// The kinds of op, with their types and attributes, that the target has.
    approved: HashSet<(&'static OpDef, Types, Vec<Option<Attr>>)>,
    /// How many global symbols the function has asked for.
    globals: usize,
}

impl Lowering {
    fn new(cx: &Context, env: Option<spirv::TargetEnv>, has_wide_index: bool) -> Self {
        let least =
            || spirv::TargetEnv::of(cx, spirv::Vce::new(cx, spirv::Version::V1_0, vec![Capability::Shader], vec![]));
        Self {
            allowed: Allowed::new(cx, env.unwrap_or_else(least)),
            index: if has_wide_index { Type::I64 } else { Type::I32 },
            emulates_narrow: true,
            emulates_small_floats: true,
            bool_bits: 8,
            least_bits: 1,
            checked_ops: 0,
            approved: HashSet::default(),
            globals: 0,
        }
    }

    /// Whether memory and entry points are as OpenCL has them.
    fn is_kernel(&self) -> bool {
        self.allowed.has(Capability::Kernel)
    }

    /// Whether the extended instructions are GLSL's.
    fn has_glsl(&self) -> bool {
        self.allowed.has(Capability::Shader)
    }
}

/// Replaces `op`, unless the target lacks one of the ops that have been built before it.
fn finish(cv: &mut SpirvConverter, op: impl Into<Op>, values: &[Value]) -> Result<()> {
    let op = op.into();
    let first_new = cv.state.checked_ops.max(op.id() + 1);
    cv.state.checked_ops = cv.op_capacity();
    let earlier = std::iter::successors(op.previous(cv), |built| built.previous(cv));
    let built: Vec<Op> =
        earlier.take_while(|built| built.id() >= first_new).filter(|built| built.def(cv).dialect == &DIALECT).collect();
    built
        .into_iter()
        .try_for_each(|built| check(cv, built).map_err(|error| error.about(&format!("'{}'", built.name(cv)))))?;
    cv.replace(op, values);
    Ok(())
}

fn check(cv: &mut SpirvConverter, op: Op) -> Result<()> {
    let def = op.def(cv);
    let key = (def, op.operand_types(cv).into_iter().chain(op.result_types(cv)).collect(), op.slots(cv).to_vec());
    if op.is::<spirv::Constant>(cv) || cv.state.approved.contains(&key) {
        return Ok(());
    }
    for (field, group) in def.value_fields() {
        let class = def.constraint_of(&group.rule).unwrap_or(&Any);
        if let Some(ty) = cv.types_of(&op.group(cv, field)).into_iter().find(|&ty| !class.accepts(cv, ty)) {
            bail!("takes {}, not {}", class.summary, ty.show(cv));
        }
    }
    let mut needs = Needs::default();
    needs.add_own(op, cv);
    needs.first.iter().try_for_each(|need| cv.state.allowed.permit(cv, need))?;
    cv.state.approved.insert(key);
    Ok(())
}

fn operands<const N: usize>(cv: &mut SpirvConverter, op: Op) -> [Value; N] {
    let values = cv.operands(op);
    std::array::from_fn(|index| values[index])
}

fn result_type(cv: &SpirvConverter, op: Op) -> Result<Type> {
    cv.ty(op.result(cv, 0).ty(cv))
}

/// Builds an op that has no attributes and one result.
fn make(b: &mut Builder, def: &'static OpDef, ty: Type, operands: &[Value]) -> Value {
    let mut state = OpState::new(def, b.loc);
    state.operands = operands.into();
    state.result_types.push(ty);
    b.create(state).result(b, 0)
}

/// An integer constant of the type of `like`.
fn int_like(b: &mut Builder, like: Value, value: i64) -> Value {
    let ty = like.ty(b);
    spirv::int_constant(b, ty, value)
}

/// `build(x, constant)`, for integers.
fn with_int(b: &mut Builder, build: fn(&mut Builder, Value, Value) -> Value, x: Value, constant: i64) -> Value {
    let constant = int_like(b, x, constant);
    build(b, x, constant)
}

/// `build(x, constant)`, for floats.
fn with_float(b: &mut Builder, build: fn(&mut Builder, Value, Value) -> Value, x: Value, constant: f64) -> Value {
    let ty = x.ty(b);
    let constant = spirv::float_constant(b, ty, constant);
    build(b, x, constant)
}

/// The elements of a vector, or a scalar itself.
fn split(b: &mut Builder, value: Value) -> Values {
    match *value.ty(b).shape(b.cx) {
        [length] => (0..length).map(|lane| spirv::composite_extract(b, value, vec![lane])).collect(),
        _ => Values::from_slice(&[value]),
    }
}

/// The vector of these elements, or the only one itself.
fn join(b: &mut Builder, elements: &[Value]) -> Value {
    let ty = Type::vector(b.cx, &[elements.len() as i64], elements[0].ty(b).element(b));
    if let [only] = *elements { only } else { spirv::composite_construct(b, ty, elements) }
}

/// A select that every version has: for vectors, it takes a vector of conditions.
fn choose(b: &mut Builder, condition: Value, yes: Value, no: Value) -> Value {
    let length = if condition.ty(b).is_vector(b) { 1 } else { spirv::lanes(b, yes.ty(b)) };
    let condition = join(b, &vec![condition; length as usize]);
    spirv::select(b, condition, yes, no)
}

/// The same bits as the type `element`, in the same shape.
fn reinterpret(b: &mut Builder, value: Value, element: Type) -> Value {
    let ty = value.ty(b).with_element(b, element);
    if ty == value.ty(b) { value } else { spirv::bitcast(b, ty, value) }
}

/// A name for a global symbol that no other function asks for.
fn global_name(cv: &mut SpirvConverter, stem: &str) -> String {
    cv.state.globals += 1;
    let function = cv.root().symbol_name(cv).map_or("", |name| name.text(cv));
    format!("{stem}{function}_{}", cv.state.globals - 1)
}
