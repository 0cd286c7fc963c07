//! The ops by which the host drives a device.

use super::attrs::*;
use super::{Asynchronous, DIALECT, canonicalize, syntax, verify};
use terrace_ir::prelude::*;

constraints! {
    LaunchSize("an index, an i32 or an i64") = |ty, _| [Type::INDEX, Type::I32, Type::I64].contains(&ty);
    UnrankedMemRef("an unranked memref") = |ty, cx| ty.is_memref(cx) && !ty.is_ranked(cx);
}

dialect! {
    extend gpu;

    /// Functions and globals that are compiled together for a device, once for each of its targets.
    op Module("module") {
        attrs { sym_name: SymbolName, targets: Targets?, offloadingHandler: InFull<SelectObject>? }
        regions { bodyRegion: One }
        format "$sym_name (`<` $offloadingHandler^ `>`)? ($targets^)? attr-dict-with-keyword $bodyRegion"
        traits [IsolatedFromAbove, Symbol, SymbolTable, NoTerminator, NoRegionArguments, GraphRegions]
    }

    /// A compiled `gpu.module`.
    op Binary("binary") {
        attrs { sym_name: SymbolName, offloadingHandler: SelectObject?, objects: Objects }
        format "$sym_name custom<syntax::HANDLER>($offloadingHandler) attr-dict $objects"
        traits [Symbol]
    }

    /// Runs its body on each thread of a grid of blocks.
    op Launch("launch")(
        asyncDependencies: [AsyncToken],
        gridSizeX: index, gridSizeY: index, gridSizeZ: index,
        blockSizeX: index, blockSizeY: index, blockSizeZ: index,
        clusterSizeX: index?, clusterSizeY: index?, clusterSizeZ: index?,
        dynamicSharedMemorySize: i32?
    ) -> (asyncToken: AsyncToken?) {
        attrs { module: FlatSymbolRef?, function: FlatSymbolRef? }
        regions { body: AtLeastOne }
        parse syntax::parse_launch
        print syntax::print_launch
        traits [AffineScope, AllocationScope, RecursiveEffects]
        extensions [Asynchronous]
        verify verify::launch
        verify_regions verify::launch_exits
        canonicalize [canonicalize::only_id_is_zero]
    }

    /// Runs a kernel on each thread of a grid of blocks.
    op LaunchFunc("launch_func")<S: LaunchSize, C: LaunchSize>(
        asyncDependencies: [AsyncToken],
        gridSizeX: S, gridSizeY: S, gridSizeZ: S,
        blockSizeX: S, blockSizeY: S, blockSizeZ: S,
        clusterSizeX: C?, clusterSizeY: C?, clusterSizeZ: C?,
        dynamicSharedMemorySize: i32?,
        kernelOperands: [Any],
        asyncObject: Any?
    ) -> (asyncToken: AsyncToken?) {
        attrs { kernel: SymbolRef }
        format "custom<syntax::ASYNC>() (`<` $asyncObject^ `:` type($asyncObject) `>`)? $kernel
            (`clusters` `in` ` ` `(` $clusterSizeX^ `,` $clusterSizeY `,` $clusterSizeZ `)`)?
            `blocks` `in` ` ` `(` $gridSizeX `,` $gridSizeY `,` $gridSizeZ `)`
            `threads` `in` ` ` `(` $blockSizeX `,` $blockSizeY `,` $blockSizeZ `)` custom<syntax::SIZE_TYPE>()
            (`dynamic_shared_memory_size` $dynamicSharedMemorySize^)? custom<syntax::KERNEL_OPERANDS>() attr-dict"
        extensions [Asynchronous]
        verify verify::launch_func
        verify_symbols verify::launched_kernel
    }

    /// Waits for tokens. With `async` it only gives a token for their end.
    op Wait("wait")(asyncDependencies: [AsyncToken]) -> (asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() attr-dict"
        extensions [Asynchronous]
        canonicalize [canonicalize::wait_for_nothing, canonicalize::idle_wait]
    }

    /// A buffer in the device's memory, which with `host_shared` the host can use too.
    op Alloc("alloc")(
        asyncDependencies: [AsyncToken], dynamicSizes: [index], symbolOperands: [index]
    ) -> (memref: RankedMemRef, asyncToken: AsyncToken?) {
        attrs { hostShared: Unit }
        format "custom<syntax::ASYNC>() (` ` `host_shared` $hostShared^)? ` ` `(` $dynamicSizes `)`
            (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)"
        effects [allocate(memref)]
        names ["memref", "asyncToken"]
        extensions [Asynchronous]
        verify verify::alloc
        canonicalize [canonicalize::sizes_of_allocation]
    }

    /// Frees what `gpu.alloc` has given.
    op Dealloc("dealloc")(asyncDependencies: [AsyncToken], memref: RankedMemRef) -> (asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() $memref attr-dict `:` type($memref)"
        effects [free(memref)]
        extensions [Asynchronous]
    }

    /// Copies a buffer to, from or within the device.
    op Memcpy("memcpy")(asyncDependencies: [AsyncToken], dst: RankedMemRef, src: RankedMemRef) -> (asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() $dst `,` $src `:` type($dst) `,` type($src) attr-dict"
        effects [write(dst), read(src)]
        extensions [Asynchronous]
        verify verify::memcpy
        fold canonicalize::skip_casts
        canonicalize [canonicalize::copy_never_read]
    }

    /// Fills a buffer of the device.
    op Memset("memset")<M: RankedMemRef>(
        asyncDependencies: [AsyncToken], dst: M, value: element(M)
    ) -> (asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() $dst `,` $value `:` type($dst) `,` type($value) attr-dict"
        effects [write(dst)]
        extensions [Asynchronous]
        fold canonicalize::skip_casts
    }

    family Registration(value: UnrankedMemRef) { format "$value attr-dict `:` type($value)" }

    /// Lets the device use a buffer of the host.
    op HostRegister("host_register"): Registration {}
    /// Undoes a `gpu.host_register`.
    op HostUnregister("host_unregister"): Registration {}

    /// Chooses the device that later ops use.
    op SetDefaultDevice("set_default_device")(devIndex: i32) {
        format "attr-dict $devIndex"
        effects [write]
    }
}
