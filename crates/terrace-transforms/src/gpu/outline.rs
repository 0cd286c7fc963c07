//! From `gpu.launch` to kernels in modules of their own.

use super::{Names, identifier, kernel_reference};
use terrace_dialects::gpu::{self, Dimension, Launch, LaunchArguments, LaunchFunc};
use terrace_dialects::{arith, dlti, memref};
use terrace_ir::builtin::Module;
use terrace_ir::dialect::Registry;
use terrace_ir::prelude::*;
use terrace_ir::text::ParseOptions;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Moves the body of each `gpu.launch` to a kernel in a `gpu.module`, with the symbols that it uses.
    pub static GPU_KERNEL_OUTLINING = "gpu-kernel-outlining" on "builtin.module", options {
        /// A `#dlti.dl_spec` for the new modules.
        data_layout_str: String,
    }, outline_all
}

pass! {
    /// Copies constants, sizes, comparisons and selections into the launches that use them, so that kernels take fewer
    /// arguments.
    pub static GPU_LAUNCH_SINK_INDEX_COMPUTATIONS = "gpu-launch-sink-index-computations" on any,
        |pass: &mut PassContext| pass.for_each::<Launch>(|op, rw| {
            sink(op, rw);
            Ok(())
        })
}

fn sink(launch: Launch, b: &mut Builder) {
    let captured = launch.captured_values(b);
    let mut sinker =
        Sinker { given: captured.iter().copied().collect(), judged: HashMap::default(), order: Vec::new() };
    captured.iter().for_each(|&value| _ = sinker.sinks(b, value));
    b.point = Point::start(b, launch.body(b).entry(b));
    let mut copies = Mapping::default();
    sinker.order.into_iter().for_each(|op| _ = b.copy(op, &mut copies));
    for user in launch.walk(b).skip(1).collect::<Vec<_>>() {
        let operands = copies.apply_all(user.operands(b));
        if *operands != *user.operands(b) {
            user.set_operands(b, &operands);
        }
    }
}

/// Finds the ops that can be computed inside a launch from what it is given anyway.
struct Sinker {
    given: HashSet<Value>,
    judged: HashMap<Op, bool>,
    order: Vec<Op>,
}

impl Sinker {
    fn sinks(&mut self, ir: &Body, value: Value) -> bool {
        let is_cheap = |op: &Op| {
            op.has(ir, Traits::Constant)
                || op.is::<memref::Dim>(ir)
                || op.is::<arith::Select>(ir)
                || op.is::<arith::CmpI>(ir)
        };
        let Some(op) = value.defining_op(ir).filter(is_cheap) else { return false };
        if let Some(&known) = self.judged.get(&op) {
            return known;
        }
        self.judged.insert(op, false);
        let is_available =
            |&operand| terrace_ir::with_stack(|| self.sinks(ir, operand)) || self.given.contains(&operand);
        let sinks = op.operands(ir).iter().all(is_available);
        self.judged.insert(op, sinks);
        self.order.extend(sinks.then_some(op));
        sinks
    }
}

fn data_layout(cx: &Context, text: &str) -> Result<Option<Attr>> {
    if text.is_empty() {
        return Ok(None);
    }
    let (source, registry) =
        (format!("module attributes {{dlti.dl_spec = {text}}} {{}}"), Registry::new([&dlti::DIALECT]));
    let holder = terrace_ir::text::parse(cx, &registry, "data-layout-str", source.into(), &ParseOptions::default())?;
    let layout = holder.root().attr(&holder, "dlti.dl_spec").filter(|layout| layout.is::<dlti::DataLayoutSpec>(cx));
    layout.map(Some).ok_or_else(|| error!("'data-layout-str' must be a #dlti.dl_spec"))
}

fn outline_all(pass: &mut PassContext, options: &Options) -> Result<()> {
    let (cx, layout, mut names) = (pass.cx, data_layout(pass.cx, &options.data_layout_str)?, Names::of(pass.ir));
    let holders: Vec<Op> = Module::block(pass.ir).ops(pass.ir).collect();
    let existing = holders.iter().filter(|op| op.is::<gpu::Module>(pass.ir));
    let mut modules: HashMap<Name, Op> = existing.filter_map(|&op| Some((op.symbol_name(pass.ir)?, op))).collect();
    for holder in holders {
        let (place, (home, root)) = (Point::after(pass.ir, holder), holder.home(pass.ir));
        let stem = format!("{}_kernel", identifier(root.symbol_name(home).map_or("", |name| name.text(cx))));
        for launch in root.find_all::<Launch>(home) {
            let home = holder.home(pass.ir).0;
            if let Some(inner) = launch.find_all::<Launch>(home).into_iter().find(|&inner| inner != launch) {
                return Err(inner.error(home, "is inside another launch, but a kernel cannot launch kernels"));
            }
            let (kernel_name, loc) = (launch.function(home).map_or(&*stem, |name| name.text(cx)), launch.loc(home));
            let (chosen, captured) = (launch.module(home), launch.captured_values(home));
            let mut kernel = kernel_for(launch, home, &captured);
            let module = chosen.and_then(|name| modules.get(&name).copied()).unwrap_or_else(|| {
                let name = names.take(chosen.map_or(kernel_name, |name| name.text(cx)));
                let module = Builder::new(cx, pass.ir, place, loc).insert_body(gpu::Module::empty(cx, loc, &name));
                module.set_attr(pass.ir, "dlti.dl_spec", layout);
                modules.extend(chosen.map(|name| (name, module)));
                module
            });
            let mut taken = Names::of(module.home(pass.ir).0);
            let used = used_symbols(pass, &kernel, &mut taken);
            let name = Name::new(cx, &taken.take(kernel_name));
            kernel.root().set_attr(&mut kernel, "sym_name", name.attr());
            add_to_module(pass, module, kernel, &used);
            let reference = kernel_reference(cx, gpu::Module::wrap(module).sym_name(pass.ir), name);
            replace_launch(&mut Builder::before(cx, holder.home_mut(pass.ir).0, *launch), launch, reference, &captured);
            pass.ir.root().set_attr(pass.ir, gpu::CONTAINER_MODULE, Attr::UNIT);
        }
    }
    Ok(())
}

/// Copies of the host's symbols that `kernel` needs, at any remove, and that its module does not have yet.
fn used_symbols(pass: &PassContext, kernel: &Body, taken: &mut Names) -> Vec<Op> {
    let (mut pending, mut used) = (vec![(kernel, kernel.root())], Vec::new());
    while let Some((ir, root)) = pending.pop() {
        for name in root.walk(ir).flat_map(|op| op.symbol_refs(ir)).filter_map(|it| it.get::<FlatSymbolRef>(ir)) {
            if let Some(symbol) = pass.symbols.get(name)
                && taken.0.insert(name.text(ir).into(), 0).is_none()
            {
                used.push(symbol.op);
                pending.push(symbol.op.home(pass.ir));
            }
        }
    }
    used
}

fn add_to_module(pass: &mut PassContext, module: Op, kernel: Body, used: &[Op]) {
    // The two bodies cannot be borrowed at once, so the copies go by way of a third.
    let mut scratch = Module::empty(pass.cx, Loc::UNKNOWN);
    let end = Point::End(Module::block(&scratch));
    let copies: Vec<Op> =
        used.iter().map(|&op| scratch.copy_op(Some(pass.ir), op, end, &mut Mapping::default())).collect();
    let ir = module.home_mut(pass.ir).0;
    let end = Point::End(gpu::Module::block(ir));
    Builder::new(pass.cx, ir, end, Loc::UNKNOWN).insert_body(kernel);
    copies.into_iter().for_each(|op| _ = ir.copy_op(Some(&scratch), op, end, &mut Mapping::default()));
}

fn constant_sizes(ir: &Body, sizes: Option<[Value; 3]>) -> Option<Attr> {
    let [x, y, z] = sizes?.map(|size| size.constant_i64(ir).filter(|&size| i32::try_from(size).is_ok()));
    Some(gpu::Sizes::make(ir, [x?, y?, z?]))
}

/// The kernel, still without a name, that takes `captured` and does what the launch does.
fn kernel_for(launch: Launch, host: &Body, captured: &[Value]) -> Body {
    let (cx, loc, [workgroup, private]) = (&**host, launch.loc(host), launch.attributions(host));
    let buffers = [&host.types_of(&workgroup)[..], &host.types_of(&private)];
    let mut ir = gpu::Func::kernel(cx, loc, "", &host.types_of(captured), buffers);
    let (kernel, clusters) = (gpu::Func::wrap(ir.root()), launch.cluster_size(host));
    kernel.set(&mut ir, gpu::Func::KNOWN_BLOCK_SIZE, constant_sizes(host, Some(launch.block_size(host))));
    kernel.set(&mut ir, gpu::Func::KNOWN_GRID_SIZE, constant_sizes(host, Some(launch.grid_size(host))));
    kernel.set(&mut ir, gpu::Func::KNOWN_CLUSTER_SIZE, constant_sizes(host, clusters));
    let (region, entry) = (kernel.body(&ir), kernel.body(&ir).entry(&ir));
    let mut mapping = Mapping::new(&[captured, &workgroup, &private].concat(), &entry.arguments(&ir));
    type Query = fn(&mut Builder, Dimension) -> Value;
    let queries: [(_, Query); 6] = [
        (LaunchArguments::BlockIds, gpu::block_id),
        (LaunchArguments::ThreadIds, gpu::thread_id),
        (LaunchArguments::GridSize, gpu::grid_dim),
        (LaunchArguments::BlockSize, gpu::block_dim),
        (LaunchArguments::ClusterIds, gpu::cluster_id),
        (LaunchArguments::ClusterSize, gpu::cluster_dim_blocks),
    ];
    let b = &mut Builder::new(cx, &mut ir, Point::End(entry), loc);
    for (which, query) in queries.into_iter().take(if clusters.is_some() { 6 } else { 4 }) {
        mapping.insert_all(&launch.arguments(host, which), &Dimension::ALL.map(|axis| query(b, axis)));
    }
    b.copy_region(Some(host), launch.body(host), region, &mut mapping);
    mapping.block(launch.body(host).entry(host)).inline_at(b, Point::End(entry), &[]);
    for end in kernel.find_all::<gpu::Terminator>(b) {
        b.move_before(*end);
        gpu::Return::build(b, &[]);
        end.erase(b);
    }
    ir
}

fn replace_launch(b: &mut Builder, launch: Launch, kernel: Attr, arguments: &[Value]) {
    let mut state = OpState::new(LaunchFunc::def(), b.loc);
    // A launch has the first groups of operands of a `gpu.launch_func`.
    let shared = (0..Launch::def().operands.len()).map(|group| launch.group(b, Field::Operand(group as u8)));
    let groups: Vec<Values> = shared.chain([arguments.into(), Values::new()]).collect();
    state.set_operand_groups(b.cx, &groups.iter().map(Values::as_slice).collect::<Vec<_>>());
    state.result_types = launch.result_types(b);
    state.set(LaunchFunc::KERNEL, kernel);
    let results = b.create(state).results(b);
    launch.replace(b, &results);
}
