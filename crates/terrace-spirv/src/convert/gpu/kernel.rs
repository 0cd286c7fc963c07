//! Kernels, what a thread knows of its place, and printing.

use super::super::emulation::resized;
use super::super::memory::Buffer;
use super::super::{func, memref};
use super::*;
use spirv::{BuiltIn, EntryPointAbi, InterfaceVarAbi, StorageClass};
use terrace_ir::function;
use terrace_rewrite::conversions;

pub(super) const PATTERNS: Patterns = conversions![
    gpu::Func => function,
    gpu::Return => func::leave,
    gpu::ThreadId => |op, cv| query(op, cv, BuiltIn::LocalInvocationId),
    gpu::BlockId => |op, cv| query(op, cv, BuiltIn::WorkgroupId),
    gpu::GlobalId => |op, cv| query(op, cv, BuiltIn::GlobalInvocationId),
    gpu::GridDim => |op, cv| query(op, cv, BuiltIn::NumWorkgroups),
    gpu::LaneId => |op, cv| query(op, cv, BuiltIn::SubgroupLocalInvocationId),
    gpu::SubgroupId => |op, cv| query(op, cv, BuiltIn::SubgroupId),
    gpu::NumSubgroups => |op, cv| query(op, cv, BuiltIn::NumSubgroups),
    gpu::SubgroupSize => |op, cv| query(op, cv, BuiltIn::SubgroupSize),
    gpu::BlockDim => block_size,
    gpu::Printf => print,
];

fn function(op: gpu::Func, cv: &mut SpirvConverter) -> Result<()> {
    let (cx, inputs, entry) = (cv.cx, op.signature(cv).0, op.body(cv).entry(cv));
    let is_shader = op.is_kernel(cv) && !cv.state.is_kernel();
    let from_size = || Some(*EntryPointAbi::new(cx, Some(&op.known_block_size(cv)?[..]), None, None));
    let abi = op.attr(cv, spirv::ENTRY_POINT_ABI).or_else(from_size).filter(|_| op.is_kernel(cv));
    ensure!(
        abi.is_some() || !op.is_kernel(cv),
        "a kernel needs the attribute '{}' or 'known_block_size'",
        spirv::ENTRY_POINT_ABI
    );
    let bindings = is_shader.then(|| bindings(op, cv, &inputs)).transpose()?;
    let spaces = op
        .attributions(cv)
        .concat()
        .into_iter()
        .map(|buffer| Buffer::of(cx, cv.state, buffer.ty(cv)))
        .collect::<Result<Vec<_>>>()?;

    let mut state = func::converted(*op, cv)?;
    cv.point = Point::start(cv, entry);
    for (&argument, buffer) in entry.arguments(cv)[inputs.len()..].iter().zip(spaces) {
        let variable = memref::allocate(cv, buffer.pointer, buffer.class)?;
        argument.replace_uses(cv, variable);
    }
    entry.retain_arguments(cv, |index| index < inputs.len());
    if let Some(bindings) = bindings {
        state.set(spirv::Func::ARG_ATTRS, function::attrs_list(cx, bindings));
    }
    cv.replace_root(state);
    let root = cv.root();
    root.set_attr(cv, gpu::KERNEL, None);
    root.set_attr(cv, spirv::ENTRY_POINT_ABI, abi);
    Ok(())
}

/// The attributes of each argument. One that does not say where it is bound is bound by its number, in set 0.
fn bindings(op: gpu::Func, cv: &SpirvConverter, inputs: &[Type]) -> Result<Vec<Attr>> {
    let cx = cv.cx;
    let each = |(index, &ty): (usize, &Type)| {
        let class = (!spirv::Pointer.accepts(cx, cv.ty(ty)?)).then_some(StorageClass::StorageBuffer);
        let given = function::attrs_at(cv, *op, "arg_attrs", index);
        let default = (Name::new(cx, spirv::INTERFACE_VAR_ABI), *InterfaceVarAbi::new(cx, 0, index as i64, class));
        let others = given.and_then(|attrs| attrs.as_dict(cx)).unwrap_or_default().iter().copied();
        Ok(given
            .filter(|attrs| attrs.entry(cx, spirv::INTERFACE_VAR_ABI).is_some())
            .unwrap_or_else(|| Attr::dict(cx, others.chain([default]))))
    };
    inputs.iter().enumerate().map(each).collect()
}

/// Reads a built-in variable: a scalar, or one axis of a vector.
pub(super) fn built_in(cv: &mut SpirvConverter, which: BuiltIn, axis: Option<i64>) -> Value {
    let element = if axis.is_some() && cv.state.is_kernel() { cv.state.index } else { Type::I32 };
    let ty = if axis.is_some() { Type::vector(cv, &[3], element) } else { element };
    let (name, pointer) = (format!("__builtin__{which}__"), spirv::pointer_to(cv, ty, StorageClass::Input));
    let name = cv.declare(&name, |b| {
        spirv::GlobalVariable::build(b, Name::new(b.cx, &name), pointer).set_built_in(b, &which.to_string())
    });
    let address = spirv::mlir_addressof(cv, pointer, name);
    let value = spirv::load(cv, address);
    axis.map_or(value, |axis| spirv::composite_extract(cv, value, vec![axis]))
}

fn axis_of(op: Op, ir: &Body) -> Option<i64> {
    Some(op.attr(ir, "dimension")?.get::<gpu::Dimension>(ir)?.value())
}

fn query(op: Op, cv: &mut SpirvConverter, which: BuiltIn) -> Result<()> {
    let (axis, index) = (axis_of(op, cv), cv.state.index);
    let value = built_in(cv, which, axis);
    let value = resized(cv, value, index, false);
    finish(cv, op, &[value])
}

/// The size of the workgroups of the kernel whose body is `ir`, if it says.
pub(super) fn workgroup_size(ir: &Body) -> Option<[i64; 3]> {
    let sizes = ir.root().attr(ir, spirv::ENTRY_POINT_ABI)?.cast::<EntryPointAbi>(ir)?.workgroup_size(ir)?;
    Some([0, 1, 2].map(|axis| sizes.get(axis).copied().unwrap_or(1)))
}

fn block_size(op: gpu::BlockDim, cv: &mut SpirvConverter) -> Result<()> {
    let Some(sizes) = workgroup_size(cv) else {
        ensure!(
            cv.state.is_kernel(),
            "a shader knows the size of its workgroups only from its '{}'",
            spirv::ENTRY_POINT_ABI
        );
        return query(*op, cv, BuiltIn::WorkgroupSize);
    };
    let (index, size) = (cv.state.index, sizes[op.dimension(cv).value() as usize]);
    let size = spirv::int_constant(cv, index, size);
    finish(cv, op, &[size])
}

fn print(op: gpu::Printf, cv: &mut SpirvConverter) -> Result<()> {
    ensure!(cv.state.is_kernel(), "only a target with the capability Kernel can print");
    let (cx, arguments, name) = (cv.cx, cv.operands(*op), global_name(cv, "printfMsg"));
    let bytes = [op.format(cv), &[0]].concat();
    let text = *spirv::ArrayType::new(cx, bytes.len() as i64, Type::I8, 0);
    let [array, start] = [text, Type::I8].map(|pointee| spirv::pointer_to(cx, pointee, StorageClass::UniformConstant));
    let variable = cv.declare(&name, |b| {
        let letter = |(index, &byte): (usize, &u8)| {
            let name = Name::new(cx, &format!("{name}_sc{index}"));
            spirv::SpecConstant::build(b, name, Attr::int(cx, Type::I8, (byte as i8).into()));
            Attr::symbol_ref(cx, name)
        };
        let (letters, whole) = (bytes.iter().enumerate().map(letter).collect(), Name::new(cx, &format!("{name}_scc")));
        spirv::SpecConstantComposite::build(b, whole, text, letters);
        spirv::GlobalVariable::build(b, Name::new(cx, &name), array).set_initializer(b, whole);
    });
    let address = spirv::mlir_addressof(cv, array, variable);
    let format = spirv::bitcast(cv, start, address);
    spirv::cl_printf(cv, Type::I32, format, &arguments);
    finish(cv, op, &[])
}
