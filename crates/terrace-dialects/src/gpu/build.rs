//! Builds the ops whose bodies have arguments of their own.

use super::*;

fn add_buffer(ir: &mut Body, op: Op, leading: usize, ty: Type) -> Value {
    let (entry, loc, count) = (op.region(ir, 0).entry(ir), op.loc(ir), workgroup_count(ir, op));
    if AddressSpace::of(ir, ty) == Some(AddressSpace::Private) {
        return entry.add_argument(ir, ty, loc);
    }
    set_workgroup_count(ir, op, count + 1);
    entry.insert_argument(ir, leading + count, ty, loc)
}

fn set_workgroup_count(ir: &mut Body, op: Op, count: usize) {
    let count = I64::make(ir, count as i64);
    op.set_attr(ir, WORKGROUP_ATTRIBUTIONS, count);
}

impl Launch {
    /// A launch whose body holds just its terminator.
    pub fn empty(b: &mut Builder, [gx, gy, gz]: [Value; 3], [bx, by, bz]: [Value; 3]) -> Self {
        let op = Self::build(b, None, &[], gx, gy, gz, bx, by, bz, None, None, None, None);
        set_workgroup_count(b, *op, 0);
        let body = op.body(b);
        Terminator::build(&mut b.in_new_block(body, &[Type::INDEX; 12]).0);
        op
    }

    /// The place before the last op of its first block.
    pub fn end(self, ir: &Body) -> Point {
        let entry = self.body(ir).entry(ir);
        entry.last_op(ir).map_or(Point::End(entry), Point::Before)
    }

    /// Adds a buffer: for each thread if `ty` is in the private address space, and otherwise for each workgroup.
    pub fn add_attribution(self, ir: &mut Body, ty: Type) -> Value {
        add_buffer(ir, *self, self.index_count(ir), ty)
    }
}

impl Func {
    /// The body of a kernel whose one block is still empty. That takes the inputs, and then these buffers of the
    /// workgroup and of each thread.
    pub fn kernel(cx: &Context, loc: Loc, name: &str, inputs: &[Type], [workgroup, private]: [&[Type]; 2]) -> Body {
        let mut state = OpState::new(Self::def(), loc);
        state.set(Self::FUNCTION_TYPE, Type::function(cx, inputs, &[]).to_attr(cx));
        state.add_attrs(cx, [(Name::new(cx, "sym_name"), Attr::string(cx, name)), (Name::new(cx, KERNEL), Attr::UNIT)]);
        let mut ir = Body::new(cx, state);
        let root = ir.root();
        set_workgroup_count(&mut ir, root, workgroup.len());
        root.region(&ir, 0).add_block(&mut ir, &[inputs, workgroup, private].concat(), loc);
        ir
    }

    /// Adds a buffer: for each thread if `ty` is in the private address space, and otherwise for each workgroup.
    pub fn add_attribution(self, ir: &mut Body, ty: Type) -> Value {
        add_buffer(ir, *self, self.signature(ir).0.len(), ty)
    }
}

impl Module {
    /// The body of a module with nothing in it.
    pub fn empty(cx: &Context, loc: Loc, name: &str) -> Body {
        let mut state = OpState::new(Self::def(), loc);
        state.set(Self::SYM_NAME, Attr::string(cx, name));
        let mut ir = Body::new(cx, state);
        ir.root().region(&ir, 0).add_block(&mut ir, &[], loc);
        ir
    }
}

impl MMAMatrix {
    /// The type of a value that is known to be a matrix.
    pub fn of(ir: &Body, value: Value) -> Self {
        value.ty(ir).cast(ir).expect("the value was verified to be a matrix")
    }
}
