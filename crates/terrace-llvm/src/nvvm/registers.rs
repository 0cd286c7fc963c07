//! The special registers.

use super::{DIALECT, verify};
use crate::dialect::ConstantRange;
use terrace_ir::prelude::*;

dialect! {
    extend nvvm;

    family Register() -> (res: i32) { format "attr-dict `:` type($res)" }

    family Fixed: Register { traits [Pure] }

    family Bounded: Fixed {
        attrs { range: ConstantRange? }
        format "(`range` $range^)? attr-dict `:` type($res)"
        verify verify::range
    }

    /// The place of this thread in its block, along x.
    op ThreadIdX("read.ptx.sreg.tid.x"): Bounded;
    /// The place of this thread in its block, along y.
    op ThreadIdY("read.ptx.sreg.tid.y"): Bounded;
    /// The place of this thread in its block, along z.
    op ThreadIdZ("read.ptx.sreg.tid.z"): Bounded;

    /// The threads of a block, along x.
    op BlockDimX("read.ptx.sreg.ntid.x"): Bounded;
    /// The threads of a block, along y.
    op BlockDimY("read.ptx.sreg.ntid.y"): Bounded;
    /// The threads of a block, along z.
    op BlockDimZ("read.ptx.sreg.ntid.z"): Bounded;

    /// The place of this block in the grid, along x.
    op BlockIdX("read.ptx.sreg.ctaid.x"): Bounded;
    /// The place of this block in the grid, along y.
    op BlockIdY("read.ptx.sreg.ctaid.y"): Bounded;
    /// The place of this block in the grid, along z.
    op BlockIdZ("read.ptx.sreg.ctaid.z"): Bounded;

    /// The blocks of the grid, along x.
    op GridDimX("read.ptx.sreg.nctaid.x"): Bounded;
    /// The blocks of the grid, along y.
    op GridDimY("read.ptx.sreg.nctaid.y"): Bounded;
    /// The blocks of the grid, along z.
    op GridDimZ("read.ptx.sreg.nctaid.z"): Bounded;

    /// The place of this cluster in the grid, along x.
    op ClusterIdX("read.ptx.sreg.clusterid.x"): Bounded;
    /// The place of this cluster in the grid, along y.
    op ClusterIdY("read.ptx.sreg.clusterid.y"): Bounded;
    /// The place of this cluster in the grid, along z.
    op ClusterIdZ("read.ptx.sreg.clusterid.z"): Bounded;

    /// The clusters of the grid, along x.
    op ClusterDimX("read.ptx.sreg.nclusterid.x"): Bounded;
    /// The clusters of the grid, along y.
    op ClusterDimY("read.ptx.sreg.nclusterid.y"): Bounded;
    /// The clusters of the grid, along z.
    op ClusterDimZ("read.ptx.sreg.nclusterid.z"): Bounded;

    /// The place of this block in its cluster, along x.
    op BlockInClusterIdX("read.ptx.sreg.cluster.ctaid.x"): Bounded;
    /// The place of this block in its cluster, along y.
    op BlockInClusterIdY("read.ptx.sreg.cluster.ctaid.y"): Bounded;
    /// The place of this block in its cluster, along z.
    op BlockInClusterIdZ("read.ptx.sreg.cluster.ctaid.z"): Bounded;

    /// The blocks of a cluster, along x.
    op ClusterDimBlocksX("read.ptx.sreg.cluster.nctaid.x"): Bounded;
    /// The blocks of a cluster, along y.
    op ClusterDimBlocksY("read.ptx.sreg.cluster.nctaid.y"): Bounded;
    /// The blocks of a cluster, along z.
    op ClusterDimBlocksZ("read.ptx.sreg.cluster.nctaid.z"): Bounded;

    /// The linear place of this block in its cluster.
    op ClusterRank("read.ptx.sreg.cluster.ctarank"): Bounded;
    /// The blocks of a cluster, in all.
    op ClusterSize("read.ptx.sreg.cluster.nctarank"): Bounded;
    /// The place of this thread in its warp.
    op LaneId("read.ptx.sreg.laneid"): Bounded;
    /// The threads of a warp.
    op WarpSize("read.ptx.sreg.warpsize"): Bounded;
    /// The slot of this warp in its multiprocessor.
    op WarpId("read.ptx.sreg.warpid"): Bounded;
    /// How many slots for warps there are.
    op WarpDim("read.ptx.sreg.nwarpid"): Bounded;
    /// The multiprocessor that runs this thread.
    op SmId("read.ptx.sreg.smid"): Bounded;
    /// How many numbers for multiprocessors there are.
    op SmDim("read.ptx.sreg.nsmid"): Bounded;

    /// A bit for this lane.
    op LaneMaskEq("read.ptx.sreg.lanemask.eq"): Fixed;
    /// A bit for this lane and those before it.
    op LaneMaskLe("read.ptx.sreg.lanemask.le"): Fixed;
    /// A bit for the lanes before this.
    op LaneMaskLt("read.ptx.sreg.lanemask.lt"): Fixed;
    /// A bit for this lane and those after it.
    op LaneMaskGe("read.ptx.sreg.lanemask.ge"): Fixed;
    /// A bit for the lanes after this.
    op LaneMaskGt("read.ptx.sreg.lanemask.gt"): Fixed;
    /// The bytes of shared memory that the launch has chosen.
    op DynamicSharedSize("read.ptx.sreg.dynamic.smem.size"): Fixed;
    /// The bytes of all the block's shared memory.
    op TotalSharedSize("read.ptx.sreg.total.smem.size"): Fixed;

    /// A count of cycles.
    op Clock("read.ptx.sreg.clock"): Register;
    /// A count of cycles, in 64 bits.
    op Clock64("read.ptx.sreg.clock64"): Register () -> (res: i64);
    /// A count of nanoseconds.
    op GlobalTimer("read.ptx.sreg.globaltimer"): Register () -> (res: i64);
    /// The lower half of a count of nanoseconds.
    op GlobalTimerLow("read.ptx.sreg.globaltimer.lo"): Register;
}
