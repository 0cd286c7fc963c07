//! Modules, and the symbols in them.

use super::expect_type;
use super::memory::holds_device_address;
use crate::dialect::*;
use terrace_ir::Symbol;
use terrace_ir::function::{self, Function};
use terrace_ir::prelude::*;

pub fn in_module(op: Op, ir: &Body) -> Result<()> {
    ensure!(
        op.parent(ir).is_some_and(|parent| parent.has(ir, Traits::SymbolTable)),
        "must be directly inside a module"
    );
    Ok(())
}

pub fn module(op: Module, ir: &Body) -> Result<()> {
    let (symbols, mut entries) = (Symbols::of(ir, *op), HashSet::default());
    for member in op.body(ir).ops(ir) {
        let (body, inner) = member.home(ir);
        let checked = if let Some(entry) = member.cast::<EntryPoint>(ir) {
            let is_new = entries.insert((entry.r#fn(ir), entry.execution_model(ir)));
            entry_point(entry, ir, &symbols, is_new)
        } else if member.is::<Func>(ir) && member.is_declaration(ir) && !is_imported(inner, body) {
            Err(error!("has no body, so it needs 'linkage_attributes' that import it"))
        } else {
            Ok(())
        };
        checked.map_err(|error| member.blame(ir, error))?;
        let mut contents = [inner].into_iter().chain(inner.regions(body).iter().flat_map(|region| region.ops(body)));
        if let Some(foreign) = contents.find(|op| op.def(body).dialect != &DIALECT) {
            return Err(foreign.error(body, "cannot be in a spirv.module, which holds only SPIR-V ops"));
        }
        inner.walk(body).try_for_each(|inside| has_addresses(inside, body, op.addressing_model(ir)))?;
    }
    Ok(())
}

/// Checks that a pointer which is converted to or from an integer has an address.
fn has_addresses(op: Op, ir: &Body, model: AddressingModel) -> Result<()> {
    let is_physical = |class| match model {
        AddressingModel::Logical => false,
        AddressingModel::PhysicalStorageBuffer64 => class == StorageClass::PhysicalStorageBuffer,
        AddressingModel::Physical32 | AddressingModel::Physical64 => true,
    };
    let converts = op.is::<ConvertPtrToU>(ir) || op.is::<ConvertUToPtr>(ir);
    let class = || op.operand_types(ir).into_iter().chain(op.result_types(ir)).find_map(|ty| storage_class(ir, ty));
    match converts.then(class).flatten() {
        Some(class) if !is_physical(class) => {
            Err(op.error(ir, format!("needs an address, which {class} has not under {model}")))
        }
        _ => Ok(()),
    }
}

fn is_imported(op: Op, ir: &Body) -> bool {
    let linkage = op.value_of::<LinkageAttributes>(ir, Func::LINKAGE_ATTRIBUTES);
    linkage.is_some_and(|linkage| linkage.linkage_type(ir) == LinkageType::Import)
}

fn entry_point(op: EntryPoint, ir: &Body, symbols: &Symbols, is_new: bool) -> Result<()> {
    let name = op.r#fn(ir).text(ir);
    ensure!(
        symbols.get(op.r#fn(ir)).is_some_and(Symbol::is::<Func>),
        "names @{name}, which is no spirv.func of this module"
    );
    for variable in op.interface(ir) {
        let symbol = variable.get::<FlatSymbolRef>(ir).and_then(|name| symbols.get(name));
        ensure!(
            symbol.is_some_and(Symbol::is::<GlobalVariable>),
            "lists {}, which is no global variable",
            variable.show(ir)
        );
    }
    ensure!(is_new, "offers @{name} a second time");
    Ok(())
}

pub fn function(op: Func, ir: &Body) -> Result<()> {
    let (inputs, results) = op.signature(ir);
    ensure!(results.len() <= 1, "can have one result at most");
    for (index, input) in inputs.into_iter().enumerate() {
        let Some(pointee) = pointee(ir, input) else { continue };
        let allowed = if holds_device_address(ir, pointee) {
            [Decoration::AliasedPointer, Decoration::RestrictPointer]
        } else if holds_device_address(ir, input) {
            [Decoration::Aliased, Decoration::Restrict]
        } else {
            continue;
        };
        let attrs = function::attrs_at(ir, *op, "arg_attrs", index);
        let given = attrs.and_then(|attrs| attrs.entry(ir, ARGUMENT_DECORATION)?.get::<Decoration>(ir));
        let [aliased, restrict] = allowed;
        ensure!(
            given.is_some_and(|given| allowed.contains(&given)),
            "needs argument {index} to be {aliased} or {restrict}"
        );
    }
    Ok(())
}

pub fn graph(op: GraphARM, ir: &Body) -> Result<()> {
    let (inputs, results) = op.signature(ir);
    ensure!(!results.is_empty(), "needs at least one result");
    if let Some(other) = inputs.into_iter().chain(results).find(|&ty| !ArmTensor.accepts(ir, ty)) {
        bail!("takes and gives only '!spirv.arm.tensor', not {}", other.show(ir));
    }
    Ok(())
}

/// The type of a specialization constant.
fn spec_constant_type(cx: &Context, symbol: &Symbol) -> Option<Type> {
    if symbol.is::<SpecConstant>() {
        return symbol.attr(cx, "default_value")?.ty(cx);
    }
    let is_composite = symbol.is::<SpecConstantComposite>() || symbol.is::<EXTSpecConstantCompositeReplicate>();
    symbol.attr(cx, "type").filter(|_| is_composite)?.as_type(cx)
}

fn find_spec_constant(cx: &Context, symbols: &Symbols, reference: Attr) -> Result<Type> {
    let ty = symbols.resolve(cx, reference).and_then(|symbol| spec_constant_type(cx, symbol));
    ty.ok_or_else(|| error!("names {}, which is no specialization constant", reference.show(cx)))
}

pub fn global(op: GlobalVariable, ir: &Body, symbols: &Symbols) -> Result<()> {
    let ty = op.r#type(ir);
    let Some(class) = storage_class(ir, ty) else { bail!("must be of a pointer's type, not {}", ty.show(ir)) };
    ensure!(!matches!(class, StorageClass::Generic | StorageClass::Function), "cannot be in the storage class {class}");
    let initializer = op.get(ir, GlobalVariable::INITIALIZER);
    initializer.map_or(Ok(()), |initializer| find_spec_constant(ir, symbols, initializer).map(drop))
}

pub fn address(op: AddressOf, ir: &Body, symbols: &Symbols) -> Result<()> {
    let variable = symbols.get(op.variable(ir)).filter(|symbol| symbol.is::<GlobalVariable>());
    let Some(ty) = variable.and_then(|variable| variable.value_of::<TypeAttr>(ir, GlobalVariable::TYPE)) else {
        bail!("names @{}, which is no global variable", op.variable(ir).text(ir));
    };
    expect_type(ir, "its result", op.pointer(ir).ty(ir), ty)
}

pub fn reference(op: ReferenceOf, ir: &Body, symbols: &Symbols) -> Result<()> {
    let ty = find_spec_constant(ir, symbols, Attr::symbol_ref(ir, op.spec_const(ir)))?;
    expect_type(ir, "its result", op.reference(ir).ty(ir), ty)
}

pub fn spec_constant(op: SpecConstant, ir: &Body) -> Result<()> {
    let id = op.attr(ir, "spec_id");
    ensure!(id.is_none_or(|id| id.as_i64(ir).is_some_and(|id| id >= 0)), "needs a 'spec_id' of 0 or more");
    let value = op.default_value(ir);
    let is_number = value.as_int(ir).is_some() || value.as_float(ir).is_some();
    ensure!(
        is_number && value.ty(ir).is_some_and(|ty| Scalar.accepts(ir, ty)),
        "needs {} as its default",
        Scalar.summary
    );
    Ok(())
}

pub fn spec_composite(op: Op, ir: &Body, symbols: &Symbols) -> Result<()> {
    let ty = op.value_of::<TypeAttr>(ir, SpecConstantComposite::TYPE).unwrap_or(Type::NONE);
    ensure!(Composite.accepts(ir, ty), "must be {}, not {}", Composite.summary, ty.show(ir));
    let given = constituents(op, ir);
    let fits = !op.is::<SpecConstantComposite>(ir) || member_count(ir, ty) == Some(given.len() as i64);
    ensure!(fits && member(ir, ty, 0).is_some(), "cannot make {} from {} constants", ty.show(ir), given.len());
    for (index, reference) in (0..).zip(given) {
        let part = find_spec_constant(ir, symbols, reference)?;
        expect_type(ir, &format!("member {index}"), part, member(ir, ty, index).unwrap_or(part))?;
    }
    Ok(())
}

pub fn wrapped(op: SpecConstantOperation, ir: &Body) -> Result<()> {
    let ops: Vec<Op> = op.body(ir).ops(ir).collect();
    let [inner, end] = ops[..] else { bail!("must hold one op and a spirv.mlir.yield") };
    ensure!(
        inner.def(ir).extension::<InSpecConstant>().is_some(),
        "cannot compute a constant with '{}'",
        inner.name(ir)
    );
    ensure!(
        end.is::<Yield>(ir) && end.operands(ir) == &inner.results(ir)[..],
        "must yield the result of the op that it wraps"
    );
    let is_constant = |op: Op| op.is::<Constant>(ir) || op.is::<ReferenceOf>(ir) || op.is::<SpecConstantOperation>(ir);
    let all_constant = inner.operands(ir).iter().all(|operand| operand.defining_op(ir).is_some_and(is_constant));
    ensure!(all_constant, "can compute only from constants and specialization constants");
    expect_type(ir, "its result", op.result(ir).ty(ir), inner.result(ir, 0).ty(ir))
}
