//! Giving the entry of a program with dynamic shapes the types of its inputs.

use super::dynamism::SHAPE_OPERANDS;
use crate::dialect::CustomCall;
use crate::dialect::types::compatible;
use crate::term::integers;
use terrace_dialects::func::Func;
use terrace_ir::Visibility;
use terrace_ir::builtin::Module;
use terrace_ir::function::Function;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Gives the arguments of the entry static types. `stablehlo-refine-shapes` then takes them through the program.
    pub static REFINE_ARGUMENTS = "stablehlo-refine-arguments" on module, options {
        /// The type of each argument, with commas between.
        types: String,
    }, run
}

/// The custom call that gives a refined argument its old type.
pub const WRAPPER: &str = "stablehlo.shape_refinement_operand_wrapper";

/// `main`, or else the only public function.
pub fn entry(ir: &Body) -> Result<Op> {
    let functions: Vec<Op> =
        Module::block(ir).ops(ir).filter(|op| op.is::<Func>(ir) && !op.is_declaration(ir)).collect();
    let public: Vec<Op> = functions.iter().copied().filter(|op| op.visibility(ir) == Visibility::Public).collect();
    let main = functions.iter().find(|op| op.symbol_name(ir).is_some_and(|name| name.text(ir) == "main"));
    match (main, &public[..], &functions[..]) {
        (Some(&entry), ..) | (_, &[entry], _) | (.., &[entry]) => Ok(entry),
        _ => bail!("the module needs a function @main, or only one that is public"),
    }
}

fn parse_types(cx: &Context, text: &str) -> Result<Types> {
    let registry = terrace_ir::dialect::Registry::new([&crate::DIALECT, &terrace_dialects::quant::DIALECT]);
    let source = format!("module attributes {{stablehlo.types = tuple<{text}>}} {{}}");
    let holder = terrace_ir::text::parse(cx, &registry, "types", source.into(), &Default::default())
        .map_err(|cause| error!("the option 'types' is not a list of types: {}", cause.message()))?;
    let types = holder.root().attr(&holder, "stablehlo.types").and_then(|types| types.as_type(cx)?.as_tuple(cx));
    Ok(types.unwrap_or_default().into())
}

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    let (cx, types) = (pass.cx, parse_types(pass.cx, &options.types)?);
    pass.inside(entry(pass.ir)?, |pass| {
        let function = Func::wrap(pass.ir.root());
        let b = &mut pass.rewriter(*function);
        let (inputs, results) = function.signature(b);
        if inputs.len() != types.len() {
            return Err(
                function.error(b, format!("takes {} arguments, but {} types are given", inputs.len(), types.len()))
            );
        }
        for (argument, &new) in function.body(b).arguments(b).into_iter().zip(&types) {
            let old = argument.ty(b);
            if old == new {
                continue;
            }
            if !(new.is_tensor(cx) && new.has_static_shape(cx) && old.is_tensor(cx) && compatible(cx, old, new)) {
                return Err(error!("{} is not a static form of {}", new.show(cx), old.show(cx)).at(argument.loc(b)));
            }
            let shape = integers(b, Type::I64, &[new.rank(cx) as i64], new.shape(cx));
            let wrapper = CustomCall::build(b, &[old], &[argument, shape], Name::new(cx, WRAPPER));
            wrapper.set_attr(
                b,
                SHAPE_OPERANDS,
                Attr::int(cx, Type::I64, 1).splat(cx, Type::tensor(cx, &[1], Type::I64)),
            );
            let wrapped = wrapper.result(b, 0);
            argument.replace_uses_if(b, wrapped, |ir, at| at.user(ir) != *wrapper);
            argument.set_type(b, new);
        }
        function.set_function_type(b, Type::function(cx, &types, &results));
        Ok(())
    })
}
