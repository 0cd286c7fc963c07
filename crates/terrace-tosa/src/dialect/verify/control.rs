//! Graphs and variables.

use super::super::*;
use super::*;

/// The two lists have the same elements, and can have the same shapes.
fn agree(ir: &Body, (first, these): (&str, &[Value]), (second, those): (&str, &[Value])) -> Result<()> {
    let (these, those) = (ir.types_of(these), ir.types_of(those));
    let fits = |(&x, &y): (&Type, &Type)| {
        x.is_tensor(ir) && y.is_tensor(ir) && x.element(ir) == y.element(ir) && x.has_compatible_shape(ir, y)
    };
    ensure!(
        these.len() == those.len() && these.iter().zip(&those).all(fits),
        "needs {first}, ({}), to agree with {second}, ({})",
        ir.show_types(&these),
        ir.show_types(&those)
    );
    Ok(())
}

fn condition(ir: &Body, values: &[Value]) -> Result<()> {
    let is_one_bool = |ty: Type| ty.element(ir) == Type::I1 && ty.element_count(ir).is_none_or(|count| count == 1);
    ensure!(matches!(*values, [value] if is_one_bool(value.ty(ir))), "needs a condition that is one tensor of one i1");
    Ok(())
}

/// A graph that ends otherwise is refused for that.
fn all_yield(ir: &Body, op: Op) -> bool {
    op.regions(ir).iter().all(|graph| graph.entry(ir).last_op(ir).is_some_and(|end| end.is::<Yield>(ir)))
}

pub fn branches(op: If, ir: &Body) -> Result<()> {
    if !all_yield(ir, *op) {
        return Ok(());
    }
    for &graph in op.regions(ir) {
        agree(ir, ("the arguments of each graph", &graph.arguments(ir)), ("its inputs", &op.input_list(ir)))?;
        agree(ir, ("what each graph yields", yielded(ir, graph)), ("its results", &op.results(ir)))?;
    }
    condition(ir, &[op.condition(ir)])
}

pub fn while_loop(op: While, ir: &Body) -> Result<()> {
    if !all_yield(ir, *op) {
        return Ok(());
    }
    let inputs = ("its inputs", op.operands(ir));
    agree(ir, ("its results", &op.results(ir)), inputs)?;
    for &graph in op.regions(ir) {
        agree(ir, ("the arguments of each graph", &graph.arguments(ir)), inputs)?;
    }
    agree(ir, ("what its body yields", yielded(ir, op.body_graph(ir))), inputs)?;
    condition(ir, yielded(ir, op.cond_graph(ir)))
}

pub fn variable(op: Variable, ir: &Body) -> Result<()> {
    ensure!(variable_type(ir, op.var_shape(ir), op.r#type(ir)).is_some(), "needs each size to be -1 or more");
    Ok(())
}

pub fn variable_use(op: Op, ir: &Body, symbols: &Symbols) -> Result<()> {
    let name = op.attr(ir, "name").and_then(|name| name.as_name(ir));
    let variable = name.and_then(|name| symbols.get(name)).filter(|symbol| symbol.is::<Variable>());
    let ty = variable.and_then(|it| variable_type(ir, it.attr(ir, "var_shape")?, it.attr(ir, "type")?.as_type(ir)?));
    let ty =
        ty.ok_or_else(|| error!("names @{}, which is no 'tosa.variable'", name.map_or("", |name| name.text(ir))))?;
    let given = op.operands(ir).first().copied().unwrap_or_else(|| op.result(ir, 0)).ty(ir);
    let fits = given.element(ir) == ty.element(ir) && given.has_compatible_shape(ir, ty);
    ensure!(fits, "has a {} for a variable of type {}", given.show(ir), ty.show(ir));
    Ok(())
}
