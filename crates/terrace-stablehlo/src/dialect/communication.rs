//! The ops with which the processes that run one program talk to each other and to their host.

use super::attrs::Token;
use super::types::*;
use super::verify::communication as verify;
use super::{DIALECT, syntax};
use terrace_ir::prelude::*;

kinds! {
    pub Groups("a matrix of i64, or axes of a mesh") -> Attr {
        read: |cx, attr| (attr.is::<MeshGroups>(cx) || verify::is_id_matrix(cx, attr)).then_some(attr),
        make: |_, attr| attr,
    }
    pub IdMatrix("a matrix of i64") -> Attr {
        read: |cx, attr| verify::is_id_matrix(cx, attr).then_some(attr),
        make: |_, attr| attr,
    }
}

dialect! {
    extend stablehlo;

    /// Values that are still being computed.
    type Future("future") { params { types: ListOf<TypeAttr> } format "`<` $types `>`" }

    /// The number of a channel, and what it links: 1 is two devices, 2 a device to the host, 3 the host to a device.
    attr ChannelHandle("channel_handle") { params { handle: I64, kind: I64 } format "`<` `handle` `=` $handle `,` `type` `=` $kind `>`" }

    /// One named dimension of a mesh.
    attr MeshAxis("mesh_axis") { params { name: Str, size: I64 } format "`<` struct(params) `>`" }

    /// A grid of devices.
    attr Mesh("mesh") {
        params { axes: ListOf<MeshAxis> = Vec::new(), device_ids: Elements? }
        format "`<` `axes` `` `=` `` `[` ($axes^)? `]` (`,` `device_ids` `` `=` `` $device_ids^)? `>`"
    }

    /// An axis of a mesh, or the factor `size` of it that follows factors whose product is `pre_size`.
    attr AxisRef("axis_ref") {
        params { name: Str, pre_size: I64?, size: I64? }
        format "`<` `name` `=` $name (`,` `sub_axis_info` `=` ` ` `(` $pre_size^ `)` `` $size)? `>`"
    }

    /// Groups of the devices of a mesh that differ only along some of its axes.
    attr MeshGroups("replica_group_mesh_axes") {
        params { mesh: AnyAttr, axes: Array }
        format "`<` struct(params) `>`"
    }

    family Identifying -> (result: ProcessId) { format "attr-dict `:` type(results)" traits [Pure] }

    /// The number of this replica.
    op ReplicaId("replica_id"): Identifying;
    /// The number of this partition.
    op PartitionId("partition_id"): Identifying;

    family Collective {
        attrs { replica_groups: Groups, channel_handle: ChannelHandle? }
        verify [verify::replica_groups]
        verify_symbols verify::mesh_exists
        compatible compatible
    }
    family Global: Collective { attrs { use_global_device_ids: Unit } verify [verify::global_ids] }

    /// Joins the tensors of all processes of a group along a dimension.
    op AllGather("all_gather"): Global (inputs: [Tensor]) -> (results: [Tensor]) {
        attrs { all_gather_dim: I64 }
        verify [verify::all_gather, super::verify::quantized::unchanged]
    }

    /// Combines the tensors of all processes of a group, element by element.
    op AllReduce("all_reduce"): Global (inputs: [Tensor]) -> (results: [Tensor]) {
        regions { computation: One }
        infer verify::all_reduce
    }

    /// An `all_reduce` of which each process keeps its own part along a dimension.
    op ReduceScatter("reduce_scatter"): Global (operand: Tensor) -> (result: Tensor) {
        attrs { scatter_dimension: I64 }
        regions { computation: One }
        verify [verify::reduce_scatter]
    }

    /// Splits tensors among the processes of a group, each of which joins the parts that it gets.
    op AllToAll("all_to_all"): Collective (inputs: [Tensor]) -> (results: [Tensor]) {
        attrs { split_dimension: I64, concat_dimension: I64, split_count: I64 }
        infer verify::all_to_all
        verify super::verify::quantized::unchanged
    }

    /// The tensor of the first process of each group.
    op CollectiveBroadcast("collective_broadcast"): Collective (operand: Tensor) -> (result: Tensor) {
        infer super::verify::first_operand_type
        verify super::verify::quantized::unchanged
    }

    /// The sum of the tensors of all replicas of a group.
    op CrossReplicaSum("cross-replica-sum")(operand: Tensor) -> (result: Tensor) {
        attrs { replica_groups: Groups }
        infer super::verify::first_operand_type
        compatible compatible
    }

    /// Sends each source's tensor to its target. A process that is no target gets zeros.
    op CollectivePermute("collective_permute")(operand: Tensor) -> (result: Tensor) {
        attrs { source_target_pairs: IdMatrix, channel_handle: ChannelHandle? }
        verify [verify::collective_permute, super::verify::quantized::unchanged]
        infer super::verify::first_operand_type
        compatible compatible
    }

    /// Begins the collective or the slice in its region.
    op AsyncStart("async_start")(inputs: [Tensor]) -> (result: Future) {
        regions { body: One }
        verify_regions verify::async_start
    }

    /// Waits for the values of a future.
    op AsyncDone("async_done")(operand: Future) -> (results: [Tensor]) { infer verify::async_done compatible compatible }

    /// A token that follows nothing.
    op CreateToken("create_token") -> (output: Token) { format "attr-dict `:` type(results)" traits [Pure] }

    /// A token that follows all of its inputs.
    op AfterAll("after_all")(inputs: [Token]) -> (result: Token) {
        format "$inputs attr-dict `:` custom<syntax::ONE_TYPE>()"
        traits [Pure]
    }

    family Input (token: Token) -> (results: [TensorOrToken]) { verify [verify::token_is_last] }
    family Output (inputs: [AxisTensor], token: Token) -> (result: Token);
    family Transfer { attrs { channel_handle: ChannelHandle, is_host_transfer: Bool? = false, source_target_pairs: IdMatrix? } }

    /// Reads tensors from the host's queue.
    op Infeed("infeed"): Input { attrs { infeed_config: Str? = "", layout: Array? } verify [verify::infeed] }
    /// Writes tensors to the host's queue.
    op Outfeed("outfeed"): Output { attrs { outfeed_config: Str? = "" } }
    /// Reads tensors from a channel.
    op Recv("recv"): Input + Transfer { verify [verify::recv] }
    /// Writes tensors to a channel.
    op Send("send"): Output + Transfer { verify [verify::send] }
}
