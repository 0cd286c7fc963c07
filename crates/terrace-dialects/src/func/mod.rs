//! Functions and calls.

mod ops;
mod syntax;
mod verify;

pub use ops::*;
pub(crate) use syntax::{parse_function, print_function};

use terrace_ir::function::{self, Function};
use terrace_ir::prelude::*;

/// On a function: an `array<i64>` for each argument, with the shape that every call gives it. An import may rely on it.
pub const ARGUMENT_SHAPES: &str = "terrace.argument_shapes";

impl Func {
    /// The body of a function that has no blocks yet, and so is a declaration.
    pub fn declare(cx: &Context, loc: Loc, name: &str, inputs: &[Type], results: &[Type]) -> Body {
        let mut state = OpState::new(Func::def(), loc);
        state.set(Func::SYM_NAME, Attr::string(cx, name));
        state.set(Func::FUNCTION_TYPE, Type::function(cx, inputs, results).to_attr(cx));
        Body::new(cx, state)
    }

    /// The body of a function whose ops `fill` builds from its arguments, returning what the function returns.
    pub fn define(
        cx: &Context,
        loc: Loc,
        name: &str,
        inputs: &[Type],
        fill: impl FnOnce(&mut Builder, &[Value]) -> Values,
    ) -> Body {
        let mut ir = Func::declare(cx, loc, name, inputs, &[]);
        let function = Func::wrap(ir.root());
        let entry = function.body(&ir).add_block(&mut ir, inputs, loc);
        let (arguments, mut b) = (entry.arguments(&ir), Builder::new(cx, &mut ir, Point::End(entry), loc));
        let results = fill(&mut b, &arguments);
        Return::build(&mut b, &results);
        let ty = Type::function(cx, inputs, &ir.types_of(&results));
        function.set_function_type(&mut ir, ty);
        ir
    }
}

impl Function for Func {
    fn signature(&self, ir: &Body) -> (Types, Types) {
        let (inputs, results) = self.function_type(ir).as_function(ir).unwrap_or_default();
        (inputs.into(), results.into())
    }
}

impl function::Call for Call {
    fn callee(&self, ir: &Body) -> Option<Attr> {
        self.get(ir, Call::CALLEE)
    }

    fn arguments(&self, ir: &Body) -> Values {
        self.operands(ir)
    }
}

impl function::Call for CallIndirect {
    fn callee(&self, _: &Body) -> Option<Attr> {
        None
    }

    fn arguments(&self, ir: &Body) -> Values {
        self.callee_operands(ir)
    }
}

fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    let function = value.get::<FlatSymbolRef>(b).filter(|_| ty.as_function(b).is_some())?;
    Some(constant(b, ty, function))
}
