//! The one dialect that the core knows.

use crate::prelude::*;

dialect! {
    /// Modules, and the casts that a partial conversion leaves.
    builtin;

    /// A container of functions and other symbols.
    op Module("module") {
        attrs { sym_name: SymbolName?, sym_visibility: Str? }
        regions { bodyRegion: One }
        format "($sym_name^)? attr-dict-with-keyword $bodyRegion"
        traits [IsolatedFromAbove, Symbol, SymbolTable, NoTerminator, NoRegionArguments, GraphRegions, AffineScope]
        default_dialect "builtin"
        verify verify_module
    }

    /// Stands between values of two type systems until both sides are converted. It has no meaning of its own.
    op UnrealizedConversionCast("unrealized_conversion_cast")(inputs: [Any]) -> (outputs: [Any]) {
        format "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict"
        traits [Pure]
        verify verify_cast
        fold fold_cast
    }
}

impl Module {
    /// The block that holds the ops of the module whose body is `ir`.
    pub fn block(ir: &Body) -> Block {
        ir.root().region(ir, 0).entry(ir)
    }

    /// The body of a module with nothing in it.
    pub fn empty(cx: &Context, loc: Loc) -> Body {
        let mut ir = Body::new(cx, OpState::new(Module::def(), loc));
        ir.root().region(&ir, 0).add_block(&mut ir, &[], loc);
        ir
    }

    /// The module for the ops of a file: the only one, if it is a module, or else a new one that holds them.
    pub(crate) fn around(mut ir: Body, ops: Region, loc: Loc) -> Body {
        let first: Vec<_> = ops.ops(&ir).take(2).collect();
        if let [only] = first[..]
            && only.is::<Module>(&ir)
        {
            return only.take_nested(&mut ir).expect("a module has a body");
        }
        let mut state = OpState::new(Module::def(), loc);
        state.regions.push(ops);
        ir.create_root(&state);
        ir
    }
}

fn verify_module(op: Module, ir: &Body) -> Result<()> {
    for name in op.discardable_attrs(ir).iter().map(|(name, _)| name.text(ir)) {
        ensure!(name.contains('.'), "can have only attributes that a dialect's name prefixes, unlike '{name}'");
    }
    Ok(())
}

fn verify_cast(op: UnrealizedConversionCast, ir: &Body) -> Result<()> {
    ensure!(op.result_count(ir) > 0, "needs at least one result");
    Ok(())
}

/// A cast to the types that it is given, or back to those that they were cast from, is none.
fn fold_cast(op: UnrealizedConversionCast, f: &mut Folder) -> Option<Folded> {
    let (inputs, wanted) = (op.inputs(f), op.result_types(f));
    let earlier =
        inputs.first()?.defined_by::<UnrealizedConversionCast>(f).filter(|earlier| earlier.outputs(f) == inputs);
    let source = [Some(inputs), earlier.map(|earlier| earlier.inputs(f))]
        .into_iter()
        .flatten()
        .find(|values| f.types_of(values) == wanted)?;
    Some(match source[..] {
        [only] => only.into(),
        _ => Folded::Each(source.into_iter().map(Folded::Value).collect()),
    })
}
