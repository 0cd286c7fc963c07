//! Kernels, their launches, and the memory of a device, for any vendor.

mod attrs;
mod build;
mod canonicalize;
mod device;
mod host;
mod sparse;
mod syntax;
mod target;
mod verify;

pub use attrs::*;
pub use device::*;
pub use host::*;
pub use sparse::*;
pub use target::{CodeRequest, Serialization, Target};

use crate::{arith, scf};
use terrace_ir::function::Function;
use terrace_ir::prelude::*;

dialect! {
    /// Kernels, their launches, and the memory of a device, for any vendor.
    gpu { parts [attrs, device, host, sparse] }
}

/// Marks a module whose functions may launch the kernels in it.
pub const CONTAINER_MODULE: &str = "gpu.container_module";
/// Marks a function as one that the host can launch.
pub const KERNEL: &str = "gpu.kernel";
/// How many of the buffers that follow the arguments of a body belong to the workgroup. The others are private.
const WORKGROUP_ATTRIBUTIONS: &str = "workgroup_attributions";

/// Among the extensions of an op that can run in the background. Its first operands are the tokens that it waits for,
/// and its last result, if that is a token, stands for its end.
pub struct Asynchronous;

/// The tokens that `op` waits for; `None` if it is no op that can.
pub fn dependencies(ir: &Body, op: Op) -> Option<Values> {
    op.def(ir).extension::<Asynchronous>().map(|_| op.group(ir, Field::Operand(0)))
}

/// The token that stands for the end of an op which runs in the background.
pub fn token(ir: &Body, op: Op) -> Option<Value> {
    op.def(ir).extension::<Asynchronous>()?;
    op.results(ir).last().copied().filter(|result| result.ty(ir).is::<AsyncToken>(ir))
}

impl Dimension {
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];
}

impl AddressSpace {
    /// The space that a memref names with an attribute of this dialect.
    pub fn of(cx: &Context, memref: Type) -> Option<Self> {
        Self::read(cx, memref.memory_space(cx)?)
    }

    /// The type of a contiguous buffer in this space.
    pub fn memref(self, cx: &Context, shape: &[i64], element: Type) -> Type {
        let space = Some(Self::make(cx, self));
        Type::new(cx, TypeData::MemRef { shape: shape.into(), element, layout: None, space })
    }
}

impl AllReduceOperation {
    /// Whether it is defined on these scalars.
    pub fn accepts(self, cx: &Context, element: Type) -> bool {
        match self {
            Self::Add | Self::Mul => true,
            Self::Minnumf | Self::Maxnumf | Self::Minimumf | Self::Maximumf => element.is_float(cx),
            _ => element.is_int(cx),
        }
    }

    /// Builds the op of `arith` that combines two values in this way.
    pub fn combine(self, b: &mut Builder, lhs: Value, rhs: Value) -> Value {
        let build = match (self, lhs.ty(b).element(b).is_float(b)) {
            (Self::Add, true) => arith::addf,
            (Self::Add, false) => arith::addi,
            (Self::Mul, true) => arith::mulf,
            (Self::Mul, false) => arith::muli,
            (Self::Minui, _) => arith::minui,
            (Self::Minsi, _) => arith::minsi,
            (Self::Minnumf, _) => arith::minnumf,
            (Self::Maxui, _) => arith::maxui,
            (Self::Maxsi, _) => arith::maxsi,
            (Self::Maxnumf, _) => arith::maxnumf,
            (Self::And, _) => arith::andi,
            (Self::Or, _) => arith::ori,
            (Self::Xor, _) => arith::xori,
            (Self::Minimumf, _) => arith::minimumf,
            (Self::Maximumf, _) => arith::maximumf,
        };
        build(b, lhs, rhs)
    }
}

impl MMAMatrix {
    /// Its rows and columns.
    pub fn sizes(self, cx: &Context) -> [i64; 2] {
        [0, 1].map(|dim| self.shape(cx)[dim])
    }
}

fn workgroup_count(ir: &Body, op: Op) -> usize {
    op.attr(ir, WORKGROUP_ATTRIBUTIONS).and_then(|count| count.as_i64(ir)).map_or(0, |count| count as usize)
}

/// The buffers of the workgroup and the private ones, which follow `leading` other arguments of the body of `op`.
fn attributions(ir: &Body, op: Op, leading: usize) -> [Values; 2] {
    let arguments = op.region(ir, 0).arguments(ir);
    let (workgroup, private) = arguments[leading..].split_at(workgroup_count(ir, op));
    [workgroup.into(), private.into()]
}

impl Function for Func {
    fn signature(&self, ir: &Body) -> (Types, Types) {
        let (inputs, results) = self.function_type(ir).as_function(ir).unwrap_or_default();
        (inputs.into(), results.into())
    }
}

impl Func {
    pub fn is_kernel(self, ir: &Body) -> bool {
        self.attr(ir, KERNEL) == Some(Attr::UNIT)
    }

    /// The buffers that each workgroup has, and those that each thread has.
    pub fn attributions(self, ir: &Body) -> [Values; 2] {
        attributions(ir, *self, self.signature(ir).0.len())
    }
}

impl Module {
    /// The block that holds the ops of the `gpu.module` whose body is `ir`.
    pub fn block(ir: &Body) -> Block {
        ir.root().region(ir, 0).entry(ir)
    }
}

fn triple(ir: &Body, op: Op, fields: [Field; 3]) -> Option<[Value; 3]> {
    let [x, y, z] = fields.map(|field| op.group(ir, field).first().copied());
    Some([x?, y?, z?])
}

macro_rules! launch_sizes {
    ($($view:ident),*) => {$(
        impl $view {
            const CLUSTER: [Field; 3] = [Self::CLUSTER_SIZE_X, Self::CLUSTER_SIZE_Y, Self::CLUSTER_SIZE_Z];

            /// How many blocks there are along x, y and z.
            pub fn grid_size(self, ir: &Body) -> [Value; 3] {
                [self.grid_size_x(ir), self.grid_size_y(ir), self.grid_size_z(ir)]
            }

            /// How many threads a block has along x, y and z.
            pub fn block_size(self, ir: &Body) -> [Value; 3] {
                [self.block_size_x(ir), self.block_size_y(ir), self.block_size_z(ir)]
            }

            /// How many blocks a cluster has along x, y and z, if there are clusters.
            pub fn cluster_size(self, ir: &Body) -> Option<[Value; 3]> {
                triple(ir, *self, Self::CLUSTER)
            }
        }
    )*};
}
launch_sizes!(Launch, LaunchFunc);

/// The arguments of a launch's body, which come three at a time: for x, y and z.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum LaunchArguments {
    BlockIds,
    ThreadIds,
    GridSize,
    BlockSize,
    /// These two are there only if the launch has clusters.
    ClusterIds,
    ClusterSize,
}

impl Launch {
    const GRID: [Field; 3] = [Self::GRID_SIZE_X, Self::GRID_SIZE_Y, Self::GRID_SIZE_Z];
    const BLOCK: [Field; 3] = [Self::BLOCK_SIZE_X, Self::BLOCK_SIZE_Y, Self::BLOCK_SIZE_Z];

    pub fn arguments(self, ir: &Body, which: LaunchArguments) -> [Value; 3] {
        [0, 1, 2].map(|dim| self.body(ir).entry(ir).argument(ir, which as usize * 3 + dim))
    }

    fn index_count(self, ir: &Body) -> usize {
        if self.cluster_size(ir).is_some() { 18 } else { 12 }
    }

    /// The buffers that each workgroup has, and those that each thread has.
    pub fn attributions(self, ir: &Body) -> [Values; 2] {
        attributions(ir, *self, self.index_count(ir))
    }
}

impl LaunchFunc {
    /// The names of the kernel's module or binary, and of the kernel in that.
    pub fn kernel_names(self, ir: &Body) -> [Name; 2] {
        let names = self.kernel(ir).as_symbol_ref(ir).unwrap_or_default();
        [names[0], names[names.len() - 1]]
    }
}

impl Binary {
    /// The object that its handler selects: by its number, by its target, or else the first.
    pub fn selected_object(self, ir: &Body) -> Option<Object> {
        let objects = self.objects(ir);
        match self.offloading_handler(ir).and_then(|handler| handler.target(ir)) {
            Some(choice) => match choice.as_i64(ir) {
                Some(number) => objects.get(number as usize).copied(),
                None => objects.into_iter().rfind(|object| object.target(ir) == choice),
            },
            None => objects.first().copied(),
        }
    }
}

impl scf::DeviceMapping for BlockMapping {}
impl scf::DeviceMapping for ThreadMapping {}
impl scf::DeviceMapping for WarpMapping {}
impl scf::DeviceMapping for WarpgroupMapping {}
impl scf::DeviceMapping for LaneMapping {}
impl scf::DeviceMapping for MemorySpaceMapping {}

impl scf::DeviceMapping for MappingMask {
    fn is_mask(&self) -> bool {
        true
    }
}
