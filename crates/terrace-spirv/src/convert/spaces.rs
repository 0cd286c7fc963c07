//! Which storage class a memref's memory space is, and `map-memref-spirv-storage-class`.

use super::*;
use spirv::StorageClass::{self, *};
use terrace_dialects::gpu::AddressSpace;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Gives each memref the storage class that the number of its memory space stands for.
    pub static MAP_STORAGE_CLASS = "map-memref-spirv-storage-class" on module, options {
        /// Whose numbers they are, vulkan or opencl, unless there is a target environment to say.
        client_api: String = "vulkan".into(),
    }, run
}

const OF_VULKAN: &[(i64, StorageClass)] = &[
    (0, StorageBuffer),
    (1, Generic),
    (3, Workgroup),
    (4, Uniform),
    (5, Private),
    (6, Function),
    (7, PushConstant),
    (8, UniformConstant),
    (9, Input),
    (10, Output),
    (11, PhysicalStorageBuffer),
    (12, Image),
];

const OF_OPENCL: &[(i64, StorageClass)] =
    &[(0, CrossWorkgroup), (1, Generic), (3, Workgroup), (4, UniformConstant), (5, Private), (6, Function), (7, Image)];

pub(super) fn class_of(cx: &Context, memref: Type, is_opencl: bool) -> Result<StorageClass> {
    let space = memref.memory_space(cx);
    let number = match AddressSpace::of(cx, memref) {
        Some(AddressSpace::Global) => Some(0),
        Some(AddressSpace::Workgroup) => Some(3),
        Some(AddressSpace::Private) => Some(6),
        None => space.map_or(Some(0), |space| space.as_i64(cx)),
    };
    let numbered = if is_opencl { OF_OPENCL } else { OF_VULKAN }.iter().find(|entry| Some(entry.0) == number);
    let class = numbered.map(|entry| entry.1).or_else(|| space?.get::<StorageClass>(cx));
    class.ok_or_else(|| error!("the memory space of {} is no storage class", memref.show(cx)))
}

fn with_class(cx: &Context, ty: Type, is_opencl: bool) -> Result<Type> {
    let each = |types: &[Type]| -> Result<Types> {
        types.iter().map(|&ty| terrace_ir::with_stack(|| with_class(cx, ty, is_opencl))).collect()
    };
    let mut data = ty.data(cx).clone();
    match &mut data {
        TypeData::MemRef { space, .. } | TypeData::UnrankedMemRef { space, .. } => {
            *space = Some(StorageClass::make(cx, class_of(cx, ty, is_opencl)?));
        }
        TypeData::Function { inputs, results } => return Ok(Type::function(cx, &each(inputs)?, &each(results)?)),
        _ => return Ok(ty),
    }
    Ok(Type::new(cx, data))
}

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    ensure!(
        matches!(&*options.client_api, "vulkan" | "opencl"),
        "'client-api' is vulkan or opencl, not '{}'",
        options.client_api
    );
    let cx = pass.cx;
    pass.each_body(|pass| {
        let by_target = crate::passes::target_env(pass).map(|env| Allowed::new(cx, env).has(Capability::Kernel));
        retype(cx, pass.ir, by_target.unwrap_or(options.client_api == "opencl"))
    })
}

fn retype(cx: &Context, ir: &mut Body, is_opencl: bool) -> Result<()> {
    for op in ir.root().post_order(ir) {
        if op.nested(ir).is_some() {
            continue;
        }
        let loc = op.loc(ir);
        let mapped = |ty| with_class(cx, ty, is_opencl).map_err(|error| error.at(loc));
        let blocks = op.regions(ir).iter().flat_map(|region| region.blocks(ir));
        for value in blocks.flat_map(|block| block.arguments(ir)).chain(op.results(ir)).collect::<Values>() {
            value.set_type(ir, mapped(value.ty(ir))?);
        }
        for (name, ty) in
            op.inherent_attrs(ir).filter_map(|(name, attr)| Some((name, attr.as_type(cx)?))).collect::<Vec<_>>()
        {
            op.set_attr(ir, name, mapped(ty)?.to_attr(cx));
        }
    }
    Ok(())
}
