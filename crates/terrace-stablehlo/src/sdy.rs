//! The little of Shardy's dialect that JAX writes into a program for one device.

use terrace_ir::dialect::Advisory;
use terrace_ir::prelude::*;

dialect! {
    /// How tensors are to be shared among devices. On one device it changes nothing, so its attributes are not looked into.
    sdy { extensions [Advisory] }

    /// A grid of devices.
    op Mesh("mesh") {
        attrs { sym_name: SymbolName, mesh: AnyAttr }
        format "$sym_name `=` custom<BRACKETED>($mesh) attr-dict"
        traits [Symbol]
    }

    family Placing<T: Any>(input: T) -> (result: T) {
        attrs { sharding: AnyAttr }
        format "$input custom<BRACKETED>($sharding) attr-dict `:` type($result)"
        traits [Pure]
        fold same_tensor
    }

    /// Its operand, which should be shared in this way.
    op ShardingConstraint("sharding_constraint"): Placing;
    /// Its operand, shared in another way.
    op Reshard("reshard"): Placing;
}

fn same_tensor(op: Op, f: &mut Folder) -> Option<Folded> {
    Some(op.operand(f, 0).into())
}

/// `<…>`, kept as a string.
const BRACKETED: Directive = Directive {
    parse: |p, d, fields| {
        let text = p.bracketed()?;
        d.set_value::<Str>(p.cx, fields[0], text);
        Ok(())
    },
    print: |op, p, fields| {
        let ir = p.ir;
        let text = op.value_of::<Str>(ir, fields[0]).filter(|text| text.starts_with('<') && text.ends_with('>'));
        p.text(text.unwrap_or("<>"));
    },
};
