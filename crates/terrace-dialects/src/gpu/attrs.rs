use super::target::is_target;
use super::{DIALECT, syntax, verify};
use crate::scf::DeviceMapping;
use terrace_ir::prelude::*;

dialect! {
    extend gpu;

    /// The end of work that runs in the background.
    type AsyncToken("async.token") {}

    /// A tile of a matrix that the threads of a subgroup hold between them: a factor of a product, or its sum.
    type MMAMatrix("mma_matrix") {
        params { shape: I64Array, element: TypeAttr, operand: MMAOperand }
        parse syntax::parse_matrix
        print syntax::print_matrix
        verify verify::matrix
    }

    /// The place of a matrix in `a * b + c`.
    enum MMAOperand ["AOp" as A, "BOp" as B, "COp" as C] {}

    /// Who shares a buffer: the whole device, one workgroup, or nobody.
    enum AddressSpace("address_space") [global = 1, workgroup, private] { storage i32 }

    /// An axis of a grid, a cluster or a block.
    enum Dimension("dim") [x, y, z] { storage i32 format "$value" }

    /// How a reduction combines two values.
    enum AllReduceOperation("all_reduce_op") [
        add, mul, minui, minsi, minnumf, maxui, maxsi, maxnumf, and, or, xor, minimumf, maximumf,
    ] { storage i32 format "$value" }

    /// The lane whose value a broadcast takes.
    enum BroadcastType("broadcast") [first_active_lane, specific_lane] { storage i32 format "$value" }

    /// How a shuffle finds the lane that it reads, from its own and an offset.
    enum ShuffleMode("shuffle_mode") [xor, down, up, idx] { storage i32 format "$value" }

    /// What is done to each element of a matrix.
    enum MMAElementwiseOp("mma_element_wise") [
        addf, mulf, subf, maxf, minf, divf, addi, muli, subi, divs, divu, negatef, negates, extf,
    ] { storage i32 format "$value" }

    /// An axis of a unit of the device, or a digit of the unit's linear number.
    enum MappingId [
        x, y, z, linear_dim_0, linear_dim_1, linear_dim_2, linear_dim_3, linear_dim_4, linear_dim_5, linear_dim_6,
        linear_dim_7, linear_dim_8, linear_dim_9,
    ] {}

    /// Spreads a loop over blocks.
    attr BlockMapping("block") { params { block: MappingId } format "`<` params `>`" implements [DeviceMapping] }

    /// Spreads a loop over the threads of a block.
    attr ThreadMapping("thread") { params { thread: MappingId } format "`<` params `>`" implements [DeviceMapping] }

    /// Spreads a loop over subgroups.
    attr WarpMapping("warp") { params { warp: MappingId } format "`<` params `>`" implements [DeviceMapping] }

    /// Spreads a loop over groups of four subgroups.
    attr WarpgroupMapping("warpgroup") {
        params { warpgroup: MappingId }
        format "`<` params `>`"
        implements [DeviceMapping]
    }

    /// Spreads a loop over the lanes of a subgroup.
    attr LaneMapping("lane") { params { lane: MappingId } format "`<` params `>`" implements [DeviceMapping] }

    /// A bit for each unit that takes part in a loop.
    attr MappingMask("mask") { params { mask: Bits } format "`<` params `>`" implements [DeviceMapping] }

    /// The memory that a buffer is to be put in.
    attr MemorySpaceMapping("memory_space") {
        params { address_space: SpaceKeyword }
        format "`<` params `>`"
        implements [DeviceMapping]
    }

    /// What runs the trips of a parallel loop.
    enum Processor [block_x, block_y, block_z, thread_x, thread_y, thread_z, sequential] {}

    /// Puts a loop of an `scf.parallel` on a processor: `map` gives the trip from its id, and `bound` its count from
    /// that of the trips.
    attr ParallelLoopDimMapping("loop_dim_map") {
        params { processor: Processor, map: BareMap, bound: BareMap }
        format "`<` struct(params) `>`"
    }

    /// How far a module is compiled: to bitcode, to assembly, to machine code, or to a bundle of those.
    enum CompilationTarget [offload = 1, assembly, bin, fatbin] { storage i32 }

    /// What is known of a compiled kernel.
    attr KernelMetadata("kernel_metadata") {
        params { name: Str, function_type: TypeAttr, arg_attrs: ArrayOf<Dict>?, metadata: Dict? }
        format "`<` $name `,` $function_type (`,` struct($arg_attrs, $metadata)^)? `>`"
        verify verify::kernel_metadata
    }

    /// The kernels of an object, in the order of their names.
    attr KernelTable("kernel_table") {
        params { kernels: ArrayOf<KernelMetadata> }
        parse syntax::parse_kernel_table
        print syntax::print_kernel_table
        verify verify::kernel_table
    }

    /// The code of a module for one target.
    attr Object("object") {
        params { target: AnyTarget, format: CompilationTarget, object: Code, properties: Dict?, kernels: KernelTable? }
        parse syntax::parse_object
        print syntax::print_object
    }

    /// Chooses an object of a binary by its number or its target, or else the first.
    attr SelectObject("select_object") {
        params { target: AnyAttr? }
        format "(`<` $target^ `>`)?"
        verify verify::selection
    }
}

kinds! {
    pub AnyTarget("a target, such as #nvvm.target") -> Attr {
        read: |cx, attr| is_target(cx, attr).then_some(attr),
        make: |_, attr| attr,
    }

    pub Targets("a list of one or more targets, such as #nvvm.target") -> Vec<Attr> {
        read: |cx, attr| ArrayOf::<AnyTarget>::read(cx, attr).filter(|targets| !targets.is_empty()),
        make: ArrayOf::<AnyTarget>::make,
    }

    pub Objects("a list of one or more #gpu.object") -> Vec<Object> {
        read: |cx, attr| ArrayOf::<Object>::read(cx, attr).filter(|objects| !objects.is_empty()),
        make: ArrayOf::<Object>::make,
    }

    pub Code("a string") -> &'a [u8] {
        read: |cx, attr| attr.as_bytes(cx),
        make: |cx, bytes| Attr::bytes(cx, bytes.to_vec(), Type::NONE),
    }

    pub Sizes("an array<i32> of three sizes") -> [i64; 3] {
        read: |cx, attr| I32Array::read(cx, attr)?.try_into().ok(),
        make: |cx, sizes| I32Array::make(cx, &sizes),
    }

    pub BareMap("an affine map") -> &'a AffineMap {
        read: Map::read,
        make: Map::make,
        parse: |p| Ok(Attr::affine_map(p.cx, p.affine_map()?)),
        print: |p, attr| p.separated(attr.as_affine_map(p.ir), |p, map| write!(p, "{map}")),
    }

    pub Bits("64 bits") -> u64 {
        read: |cx, attr| I64::read(cx, attr).map(|bits| bits as u64),
        make: |cx, bits| I64::make(cx, bits as i64),
        parse: I64::parse,
        print: |p, attr| write!(p, "{}", Bits::read(p.ir, attr).unwrap_or_default()),
    }

    pub SpaceKeyword("one of: global, workgroup, private") -> AddressSpace {
        read: |cx, attr| AddressSpace::from_value(AddressSpace::CASES.read(cx, attr)?),
        make: |cx, space| AddressSpace::CASES.make(cx, space.value()),
        parse: |p| AddressSpace::CASES.parse(p),
        print: |p, attr| AddressSpace::CASES.print(p, attr),
    }
}
