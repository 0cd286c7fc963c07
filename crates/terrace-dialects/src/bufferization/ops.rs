use super::verify;
use crate::{arith, tensor};
use terrace_ir::dialect::MemoryEffects;
use terrace_ir::prelude::*;

dialect! {
    /// The border between tensors and memrefs, and the ownership of buffers.
    bufferization { materialize arith::materialize }

    /// A tensor that will get a buffer of its own, with the contents of `copy` or undefined ones.
    op AllocTensor("alloc_tensor")<T: AnyTensor>(dynamic_sizes: [index], copy: T?, size_hint: index?) -> (result: T) {
        attrs { memory_space: AnyAttr? }
        format "`(` $dynamic_sizes `)` (`copy` `(` $copy^ `)`)? (`size_hint` `` `=` `` $size_hint^)? attr-dict `:` type($result)"
        effects [allocate(result)]
        verify verify::alloc_tensor
        canonicalize [tensor::canonicalize::constant_sizes]
    }

    /// Frees the buffer that a tensor will get.
    op DeallocTensor("dealloc_tensor")(tensor: AnyTensor) { format "$tensor attr-dict `:` type($tensor)" }

    /// Promises that the source will end up in the buffer of `dest`.
    op MaterializeInDestination("materialize_in_destination")(source: AnyTensor, dest: AnyShaped) -> (result: AnyTensor?) {
        attrs { restrict: Unit, writable: Unit }
        format "$source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest attr-dict `:` functional-type(operands, results)"
        traits [SameShape, SameElementType]
        implements [MemoryEffects]
        verify verify::materialize
    }

    /// The buffer that a tensor will get.
    op ToBuffer("to_buffer")(tensor: AnyTensor) -> (buffer: AnyMemRef) {
        attrs { read_only: Unit }
        format "$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)"
        traits [Pure]
        verify verify::same_contents
        fold super::fold_to_buffer
    }

    /// The contents of a buffer as a tensor. With `restrict`, no other tensor is made of that buffer.
    op ToTensor("to_tensor")(buffer: AnyMemRef) -> (result: AnyTensor) {
        attrs { restrict: Unit, writable: Unit }
        format "$buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict `:` type($buffer) `to` type($result)"
        effects [read(buffer)]
        verify verify::same_contents
        fold super::fold_to_tensor
    }

    /// A new buffer with the same contents.
    op Clone("clone")(input: AnyMemRef) -> (output: AnyMemRef) {
        format "$input attr-dict `:` type($input) `to` type($output)"
        traits [SameShape, SameElementType]
        effects [read(input), write(output), allocate(output)]
    }

    /// Frees each buffer whose condition holds, once, unless one of `retained` is a view of it. Each result tells
    /// whether a buffer was spared for that retained memref, which thereby owns it.
    op Dealloc("dealloc")(memrefs: [AnyMemRef], conditions: [i1], retained: [AnyMemRef]) -> (updatedConditions: [i1]) {
        format "(` ` `(` $memrefs^ `:` type($memrefs) `)` `if` ` ` `(` $conditions `)`)?
                (`retain` ` ` `(` $retained^ `:` type($retained) `)`)? attr-dict"
        infer verify::dealloc_types
    }
}
