use super::*;
use terrace_ir::function::{self, Signature};

/// `async [%token, …]`, of which either half may be left out.
pub const ASYNC: Directive = Directive {
    parse: |p, d, _| {
        let token = *AsyncToken::new(p.cx);
        if p.eat("async") {
            d.types(Field::Result(d.def().results.len() as u8 - 1), [token]);
        }
        if p.at("[") {
            let dependencies = p.list("[", "]", Parser::operand)?;
            d.types(Field::Operand(0), vec![token; dependencies.len()]);
            d.operands(Field::Operand(0), dependencies);
        }
        Ok(())
    },
    print: |op, p, _| {
        let (is_async, dependencies) = (token(p.ir, op).is_some(), op.group(p.ir, Field::Operand(0)));
        p.text(if is_async { "async" } else { "" });
        if !dependencies.is_empty() {
            p.list(if is_async { " [" } else { "[" }, "]", dependencies, Printer::value);
        }
    },
};

/// The keyword of a reduction, if it has one.
pub const REDUCTION: Directive = Directive {
    parse: |p, d, fields| if p.at("%") { Ok(()) } else { p.field(d, fields[0]) },
    print: |op, p, fields| p.field(op, fields[0]),
};

/// `<handler>`, unless that selects the first object.
pub const HANDLER: Directive = Directive {
    parse: |p, d, fields| {
        let handler = if p.at("<") { p.between("<", ">", Parser::attr)? } else { *SelectObject::new(p.cx, None) };
        d.set(fields[0], handler);
        Ok(())
    },
    print: |op, p, fields| {
        if let Some(handler) = op.get(p.ir, fields[0]).filter(|&handler| handler != *SelectObject::new(p.ir, None)) {
            p.list("<", ">", [handler], Printer::attr);
        }
    },
};

/// `: type` of all the sizes of a launch, unless that is `index`.
pub const SIZE_TYPE: Directive = Directive {
    parse: |p, d, _| {
        let ty = p.after(":", Parser::ty)?.unwrap_or(Type::INDEX);
        d.types(LaunchFunc::GRID_SIZE_X, [ty]);
        if d.operand_count(LaunchFunc::CLUSTER_SIZE_X) > 0 {
            d.types(LaunchFunc::CLUSTER_SIZE_X, [ty]);
        }
        Ok(())
    },
    print: |op, p, _| {
        let ty = LaunchFunc::wrap(op).grid_size_x(p.ir).ty(p.ir);
        if !ty.is_index() {
            p.text(": ");
            p.ty(ty);
        }
    },
};

/// `args(%value : type, …)`.
pub const KERNEL_OPERANDS: Directive = Directive {
    parse: |p, d, _| {
        let typed = p.after("args", |p| p.list("(", ")", |p| Ok((p.operand()?, p.colon_type()?))))?;
        let (operands, types): (Vec<_>, Vec<_>) = typed.into_iter().flatten().unzip();
        d.operands(LaunchFunc::KERNEL_OPERANDS, operands);
        d.types(LaunchFunc::KERNEL_OPERANDS, types);
        Ok(())
    },
    print: |op, p, _| {
        let operands = op.group(p.ir, LaunchFunc::KERNEL_OPERANDS);
        if !operands.is_empty() {
            p.list("args(", ")", operands, print_typed);
        }
    },
};

fn print_typed(p: &mut Printer, value: Value) {
    p.value(value);
    p.text(" : ");
    p.ty(value.ty(p.ir));
}

pub fn name_with_axis(op: Op, ir: &Body) -> Vec<(Value, String)> {
    let axis = op.value_of::<Dimension>(ir, ThreadId::DIMENSION);
    axis.map(|axis| (op.result(ir, 0), format!("{}_{axis}", op.def(ir).mnemonic()))).into_iter().collect()
}

/// The keywords before the two lists of buffers, and the attributes that hold a function's dictionaries for them.
const ATTRIBUTIONS: [(&str, &str); 2] = [("workgroup", "workgroup_attrib_attrs"), ("private", "private_attrib_attrs")];

/// Reads `workgroup(%buffer : type, …) private(…)`, and adds the buffers to `arguments`.
fn parse_attributions(p: &mut Parser, d: &mut Draft, arguments: &mut Vec<Argument>) -> Result<()> {
    for (keyword, attrs_name) in ATTRIBUTIONS {
        let buffers = p.after(keyword, |p| p.list("(", ")", Parser::argument_with_attrs))?;
        let (buffers, dicts): (Vec<_>, Vec<_>) = buffers.into_iter().flatten().unzip();
        if keyword == "workgroup" {
            d.add_attrs(p.cx, [(Name::new(p.cx, WORKGROUP_ATTRIBUTIONS), I64::make(p.cx, buffers.len() as i64))]);
        }
        d.add_attrs(p.cx, function::attrs_list(p.cx, dicts).map(|dicts| (Name::new(p.cx, attrs_name), dicts)));
        arguments.extend(buffers);
    }
    Ok(())
}

fn print_attributions(p: &mut Printer, op: Op, attributions: [Values; 2]) {
    for ((keyword, attrs_name), buffers) in ATTRIBUTIONS.into_iter().zip(attributions) {
        if !buffers.is_empty() {
            p.list(&format!(" {keyword}("), ")", buffers.into_iter().enumerate(), |p, (index, buffer)| {
                print_typed(p, buffer);
                p.optional_dict(function::attrs_at(p.ir, op, attrs_name, index));
            });
        }
    }
}

/// Prints the attributes that the syntax has not spelled. These ops spell some that are discardable.
fn print_other_attrs(p: &mut Printer, op: Op, prefix: &str, spelled: &[&str]) {
    let ir = p.ir;
    let discardable = op.discardable_attrs(ir).iter().map(|&(name, attr)| (name.text(ir), attr));
    let mut others: Vec<(&str, Attr)> = discardable.collect();
    others.extend(op.inherent_attrs(ir).map(|(name, attr)| (name as &str, attr)));
    others.retain(|(name, _)| *name != WORKGROUP_ATTRIBUTIONS && !spelled.contains(name));
    others.sort_by_key(|(name, _)| *name);
    if !others.is_empty() {
        p.text(prefix);
        p.dict(others);
    }
}

pub fn parse_function(p: &mut Parser, d: &mut Draft) -> Result<()> {
    let name = p.symbol_name()?;
    let loc = p.here();
    let mut signature = Signature::parse(p, d, false)?;
    if signature.arguments.len() < signature.inputs.len() {
        return Err(error!("the arguments of a 'gpu.func' need names").at(loc));
    }
    d.set_value::<FunctionType>(p.cx, Func::FUNCTION_TYPE, Type::function(p.cx, &signature.inputs, &signature.results));
    d.add_attrs(p.cx, [(Name::new(p.cx, "sym_name"), name.attr())]);
    parse_attributions(p, d, &mut signature.arguments)?;
    if p.eat("kernel") {
        d.add_attrs(p.cx, [(Name::new(p.cx, KERNEL), Attr::UNIT)]);
    }
    p.attr_dict_with_keyword(d)?;
    p.region(d, Func::BODY, &signature.arguments).map(drop)
}

pub fn print_function(op: Func, p: &mut Printer) {
    let ir = p.ir;
    let (inputs, results) = op.signature(ir);
    p.text(" ");
    p.symbol_name(op.symbol_name(ir).map_or("", |name| name.text(ir)));
    function::print_signature(p, *op, &inputs, &results, false);
    print_attributions(p, *op, op.attributions(ir));
    p.text(if op.is_kernel(ir) { " kernel" } else { "" });
    let spelled = ["sym_name", "function_type", "arg_attrs", "res_attrs", KERNEL, ATTRIBUTIONS[0].1, ATTRIBUTIONS[1].1];
    print_other_attrs(p, *op, " attributes ", &spelled);
    function::print_body(p, *op);
}

/// Reads `(%x, %y, %z) in (%sx = %a, %sy = %b, %sz = %c)`, and returns the names of the ids and of the sizes.
fn parse_space(p: &mut Parser, d: &mut Draft, fields: [Field; 3]) -> Result<[Vec<Operand>; 2]> {
    let loc = p.here();
    let ids = p.list("(", ")", Parser::value_name)?;
    p.expect("in")?;
    let (sizes, values) = p.assignments()?;
    if ids.len() != 3 || sizes.len() != 3 {
        return Err(error!("a launch needs three ids and three sizes here, for x, y and z").at(loc));
    }
    fields.into_iter().zip(values).for_each(|(field, value)| d.operands(field, [value]));
    Ok([ids, sizes])
}

const LAUNCH_NAMES: [(&str, Field); 2] = [("module", Launch::MODULE), ("function", Launch::FUNCTION)];

pub fn parse_launch(p: &mut Parser, d: &mut Draft) -> Result<()> {
    (ASYNC.parse)(p, d, &[])?;
    let clusters = p.after("clusters", |p| parse_space(p, d, Launch::CLUSTER))?.unwrap_or_default();
    p.expect("blocks")?;
    let [block_ids, grid_size] = parse_space(p, d, Launch::GRID)?;
    p.expect("threads")?;
    let [thread_ids, block_size] = parse_space(p, d, Launch::BLOCK)?;
    if p.eat("dynamic_shared_memory_size") {
        d.operands(Launch::DYNAMIC_SHARED_MEMORY_SIZE, [p.operand()?]);
    }
    for (keyword, field) in LAUNCH_NAMES {
        p.after(keyword, |p| p.between("(", ")", |p| p.field(d, field)))?;
    }
    let names = [block_ids, thread_ids, grid_size, block_size].into_iter().chain(clusters).flatten();
    let mut arguments = names.map(|name| name.typed(Type::INDEX)).collect();
    parse_attributions(p, d, &mut arguments)?;
    p.region(d, Launch::BODY, &arguments)?;
    p.attr_dict(d)
}

pub fn print_launch(op: Launch, p: &mut Printer) {
    use LaunchArguments::*;
    let ir = p.ir;
    if op.async_token(ir).is_some() || !op.async_dependencies(ir).is_empty() {
        p.text(" ");
        (ASYNC.print)(*op, p, &[]);
    }
    let spaces = [
        (" clusters(", ClusterIds, ClusterSize, op.cluster_size(ir)),
        (" blocks(", BlockIds, GridSize, Some(op.grid_size(ir))),
        (" threads(", ThreadIds, BlockSize, Some(op.block_size(ir))),
    ];
    for (keyword, ids, sizes, values) in spaces {
        if let Some(values) = values {
            p.list(keyword, ") in ", op.arguments(ir, ids), Printer::value);
            p.assignments(&op.arguments(ir, sizes), &values);
        }
    }
    if let Some(size) = op.dynamic_shared_memory_size(ir) {
        p.text(" dynamic_shared_memory_size ");
        p.value(size);
    }
    for (keyword, field) in LAUNCH_NAMES {
        if let Some(name) = op.get(ir, field) {
            p.list(&format!(" {keyword}("), ")", [name], Printer::attr);
        }
    }
    print_attributions(p, *op, op.attributions(ir));
    p.text(" ");
    p.region(op.body(ir), RegionStyle::NO_ARGUMENTS);
    print_other_attrs(p, *op, " ", &["module", "function", "operandSegmentSizes"]);
}

pub fn parse_warp(p: &mut Parser, d: &mut Draft) -> Result<()> {
    p.between("(", ")", |p| p.field(d, WarpExecuteOnLane0::LANEID))?;
    p.between("[", "]", |p| p.field(d, WarpExecuteOnLane0::WARP_SIZE))?;
    if p.eat("args") {
        p.expect("(")?;
        p.field(d, WarpExecuteOnLane0::ARGS)?;
        p.expect(":")?;
        p.field_types(d, WarpExecuteOnLane0::ARGS)?;
        p.expect(")")?;
    }
    d.types(WarpExecuteOnLane0::RESULTS, p.arrow_types()?);
    p.region(d, WarpExecuteOnLane0::WARP_REGION, &[])?;
    p.attr_dict(d)
}

pub fn print_warp(op: WarpExecuteOnLane0, p: &mut Printer) {
    let ir = p.ir;
    p.list("(", ")", [op.laneid(ir)], Printer::value);
    write!(p, "[{}]", op.warp_size(ir));
    let args = op.args(ir);
    if !args.is_empty() {
        p.list(" args(", " : ", args.iter().copied(), Printer::value);
        p.types_of(&args);
        p.text(")");
    }
    if op.result_count(ir) > 0 {
        p.list(" -> (", ")", op.result_types(ir), Printer::ty);
    }
    p.text(" ");
    p.region(op.warp_region(ir), RegionStyle::FULL.terminator_if(op.result_count(ir) > 0));
    p.attr_dict(*op, &[WarpExecuteOnLane0::WARP_SIZE]);
}

pub fn parse_matrix(p: &mut Parser) -> Result<MMAMatrix> {
    p.between("<", ">", |p| {
        let (shape, element) = (p.shape_prefix()?, p.ty()?);
        p.expect(",")?;
        let operand = MMAOperand::from_keyword(&p.string()?);
        let operand = operand.ok_or_else(|| error!("a matrix must be \"AOp\", \"BOp\" or \"COp\""))?;
        Ok(MMAMatrix::new(p.cx, &shape, element, operand))
    })
}

pub fn print_matrix(ty: MMAMatrix, p: &mut Printer) {
    p.text("<");
    p.shape_prefix(ty.shape(p.ir));
    p.ty(ty.element(p.ir));
    write!(p, ", \"{}\">", ty.operand(p.ir));
}

pub fn parse_kernel_table(p: &mut Parser) -> Result<KernelTable> {
    let kernel = |p: &mut Parser| {
        KernelMetadata::read(p.cx, KernelMetadata::parse(p)?).ok_or_else(|| error!("expected a #gpu.kernel_metadata"))
    };
    let mut kernels = p.between("<", ">", |p| if p.at("[") { p.list("[", "]", kernel) } else { Ok(Vec::new()) })?;
    kernels.sort_by_key(|kernel| kernel.name(p.cx));
    Ok(KernelTable::new(p.cx, kernels))
}

pub fn print_kernel_table(table: KernelTable, p: &mut Printer) {
    match table.kernels(p.ir) {
        kernels if kernels.is_empty() => p.text("<>"),
        kernels => p.list("<[", "]>", kernels, |p, kernel| p.attr(*kernel)),
    }
}

/// Reads `keyword = value,` if the keyword comes next.
fn parse_entry<'a, K: Kind>(p: &mut Parser<'a>, keyword: &str) -> Result<Option<K::Value<'a>>> {
    p.after(keyword, |p| {
        let attr = p.between("=", ",", K::parse)?;
        K::read(p.cx, attr).ok_or_else(|| error!("'{keyword}' must be {}", K::SUMMARY))
    })
}

pub fn parse_object(p: &mut Parser) -> Result<Object> {
    let target = p.between("<", ",", Parser::attr)?;
    let (properties, kernels) = (parse_entry::<Dict>(p, "properties")?, parse_entry::<KernelTable>(p, "kernels")?);
    let mut format = CompilationTarget::Fatbin;
    if p.peek_keyword().is_some() {
        format = CompilationTarget::read(p.cx, CompilationTarget::parse(p)?).unwrap_or(format);
        p.expect("=")?;
    }
    let code = p.byte_string()?;
    p.expect(">")?;
    Ok(Object::new(p.cx, target, format, &code, properties, kernels))
}

pub fn print_object(object: Object, p: &mut Printer) {
    let cx = p.ir;
    p.list("<", ", ", [object.target(cx)], Printer::attr);
    if let Some(properties) = object.properties(cx) {
        p.list("properties = ", ", ", [Dict::make(cx, properties)], Printer::attr);
    }
    if let Some(kernels) = object.kernels(cx) {
        p.list("kernels = ", ", ", [*kernels], Printer::short_attr);
    }
    if object.format(cx) != CompilationTarget::Fatbin {
        write!(p, "{} = ", object.format(cx));
    }
    p.string(object.object(cx));
    p.text(">");
}
