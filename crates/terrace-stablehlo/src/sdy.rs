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

/// `<…>` for `#sdy.mesh<…>` or `#sdy.sharding<…>`, which is kept as text.
const BRACKETED: Directive = Directive {
    parse: |p, d, fields| {
        let mnemonic = if d.def() == Mesh::def() { "mesh" } else { "sharding" };
        let [dialect, text] = ["sdy", &format!("{mnemonic}{}", p.bracketed()?)].map(|text| Name::new(p.cx, text));
        d.set(fields[0], Attr::new(p.cx, AttrData::Opaque { dialect, text, ty: Type::NONE }));
        Ok(())
    },
    print: |op, p, fields| {
        let ir = p.ir;
        let text = match op.value_of::<AnyAttr>(ir, fields[0]).map(|attr| attr.data(ir)) {
            Some(AttrData::Opaque { text, .. }) => text.text(ir).trim_start_matches(char::is_alphabetic),
            _ => "",
        };
        p.text(if text.starts_with('<') && text.ends_with('>') { text } else { "<>" });
    },
};
