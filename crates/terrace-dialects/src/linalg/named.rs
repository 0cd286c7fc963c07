//! The structured ops: `generic`, and those whose names say what it would spell out.

use super::canonicalize::{casts, fills};
use super::formula::{self, Formula, Indexing, Steps, letters, pointwise};
use super::payload::Payload::{Apply, Move, Pool, Product, QuantizedProduct, Random};
use super::structured::{EFFECTS, SPECULATION};
use super::{DIALECT, ElementwiseKind as Kind, Indexed, IteratorType, TypeFn, canonicalize, syntax, verify};
use terrace_ir::dialect::{CachedAttr, SyntaxFits};
use terrace_ir::kind::Map as MapAttr;
use terrace_ir::prelude::*;

const MEMOIZED_MAPS: CachedAttr = CachedAttr(syntax::MEMOIZED_MAPS, formula::memoized_maps);

dialect! {
    extend linalg;

    family Nest(inputs: [Any], outputs: [Indexed]) -> (result_tensors: [RankedTensor]) {
        traits [RecursiveEffects]
        extensions [EFFECTS, SPECULATION]
        verify verify::results_are_outputs
        verify_regions verify::structure
        fold canonicalize::skip_memref_casts
        canonicalize [canonicalize::without_iterations, casts::share_static_sizes, casts::pull_in_tensor_casts]
    }

    /// Runs its body for each point of a loop nest, on the elements that the maps pick from the operands.
    op Generic("generic"): Nest {
        attrs { indexing_maps: ArrayOf<MapAttr>, iterator_types: ArrayOf<IteratorType>, doc: Str?, library_call: Str? }
        regions { region: One }
        parse syntax::parse_generic
        print syntax::print_generic
        names syntax::names
        extensions [Formula { indexing: Indexing::Attributes, payload: None }]
        canonicalize [canonicalize::identity, canonicalize::identity_in_place]
    }

    /// Computes each element of the output from those of the inputs at the same place.
    op Map("map"): Nest (inputs: [Indexed], init: Indexed) -> (result: [RankedTensor]) {
        regions { mapper: One }
        parse syntax::parse_with_combiner
        print syntax::print_with_combiner
        names syntax::names
        extensions [Formula { indexing: Indexing::Pointwise, payload: None }]
        verify verify::map
    }

    /// Combines the elements of the inputs along `dimensions` with those of the outputs.
    op Reduce("reduce"): Nest (inputs: [Indexed], inits: [Indexed]) -> (results: [RankedTensor]) {
        attrs { dimensions: I64Array }
        regions { combiner: One }
        parse syntax::parse_with_combiner
        print syntax::print_with_combiner
        names syntax::names
        traits [EqualGroups]
        extensions [Formula { indexing: Indexing::Attributes, payload: None }]
        verify verify::reduce
    }

    family Moving: Nest (input: Indexed, init: Indexed) -> (result: [RankedTensor]) {
        regions { region: One }
        parse syntax::parse_moving
        print syntax::print_moving
        extensions [Formula { indexing: Indexing::Attributes, payload: Some(Move) }]
        canonicalize [canonicalize::identity]
    }

    /// Reorders dimensions: dimension `d` of the output is dimension `permutation[d]` of the input.
    op Transpose("transpose"): Moving {
        attrs { permutation: I64Array }
        names ["transposed"]
        verify verify::transpose
        canonicalize [fills::moved, canonicalize::transpose_twice, canonicalize::transpose_of_broadcast]
    }

    /// Repeats the input along the `dimensions` of the output that it lacks.
    op Broadcast("broadcast"): Moving {
        attrs { dimensions: I64Array }
        names ["broadcasted"]
        verify verify::broadcast
        canonicalize [canonicalize::broadcast_twice]
    }

    family Named: Nest {
        regions { region: One }
        parse syntax::parse_named
        print syntax::print_named
        verify verify::operand_counts
        extensions [SyntaxFits(syntax::implies_body)]
    }
    family Converting: Named { attrs { cast: TypeFn? = TypeFn::CastSigned } }
    family Remappable: Converting { attrs { indexing_maps: ArrayOf<MapAttr>? } verify verify::remapped }
    family Spelled: Named { extensions [MEMOIZED_MAPS] }
    family Windowed: Spelled { attrs { strides: Steps?, dilations: Steps? } verify verify::steps }

    /// Adds products of two inputs to the output, summing over the loops that its map leaves out.
    op Contract("contract"): Converting {
        attrs { indexing_maps: ArrayOf<MapAttr> }
        extensions [Formula { indexing: Indexing::Attributes, payload: Some(Product) }]
        verify verify::contract
    }

    /// Applies a function to the elements of the inputs, which `indexing_maps` can transpose or broadcast.
    op Elementwise("elementwise"): Named {
        attrs { kind: Kind, indexing_maps: ArrayOf<MapAttr>? }
        extensions [Formula { indexing: Indexing::Pointwise, payload: None }]
    }

    /// Gives every element of the output one value.
    op Fill("fill"): Named { extensions [pointwise(Move)] verify verify::fill }
    /// Fills a matrix with pseudo-random numbers between two bounds, from a seed.
    op FillRng2D("fill_rng_2d"): Spelled { extensions [letters("mn", ",,,mn", Random)] }
    /// Copies the elements, converting them to the type of the output.
    op Copy("copy"): Converting {
        extensions [pointwise(Move)]
        canonicalize [canonicalize::copy_onto_itself, fills::moved, fills::overwritten_by_copy]
    }

    /// The exponential of each element.
    op Exp("exp"): Named { extensions [pointwise(Apply(Kind::Exp))] }
    /// The natural logarithm of each element.
    op Log("log"): Named { extensions [pointwise(Apply(Kind::Log))] }
    /// The magnitude of each float.
    op Abs("abs"): Named { extensions [pointwise(Apply(Kind::Abs))] }
    /// Each element rounded up.
    op Ceil("ceil"): Named { extensions [pointwise(Apply(Kind::Ceil))] }
    /// Each element rounded down.
    op Floor("floor"): Named { extensions [pointwise(Apply(Kind::Floor))] }
    /// Each float with the other sign.
    op NegF("negf"): Named { extensions [pointwise(Apply(Kind::Negf))] }
    /// One over each element.
    op Reciprocal("reciprocal"): Named { extensions [pointwise(Apply(Kind::Reciprocal))] }
    /// Each element rounded, halves away from zero.
    op Round("round"): Named { extensions [pointwise(Apply(Kind::Round))] }
    /// The square root of each element.
    op Sqrt("sqrt"): Named { extensions [pointwise(Apply(Kind::Sqrt))] }
    /// One over the square root of each element.
    op Rsqrt("rsqrt"): Named { extensions [pointwise(Apply(Kind::Rsqrt))] }
    /// The square of each element.
    op Square("square"): Named { extensions [pointwise(Apply(Kind::Square))] }
    /// The hyperbolic tangent of each element.
    op Tanh("tanh"): Named { extensions [pointwise(Apply(Kind::Tanh))] }
    /// The error function of each element.
    op Erf("erf"): Named { extensions [pointwise(Apply(Kind::Erf))] }
    /// Sums of elements.
    op Add("add"): Named { extensions [pointwise(Apply(Kind::Add))] }
    /// Differences of elements.
    op Sub("sub"): Named { extensions [pointwise(Apply(Kind::Sub))] }
    /// Products of elements.
    op Mul("mul"): Named { extensions [pointwise(Apply(Kind::Mul))] }
    /// Quotients of elements, integers being signed.
    op Div("div"): Named { extensions [pointwise(Apply(Kind::Div))] }
    /// Quotients of unsigned integers.
    op DivUnsigned("div_unsigned"): Named { extensions [pointwise(Apply(Kind::DivUnsigned))] }
    /// The greater of each two elements.
    op Max("max"): Named { extensions [pointwise(Apply(Kind::MaxSigned))] }
    /// The lesser of each two elements.
    op Min("min"): Named { extensions [pointwise(Apply(Kind::MinSigned))] }
    /// Each element of the first input, to the power of that of the second.
    op PowF("powf"): Named { extensions [pointwise(Apply(Kind::Powf))] }
    /// The element of the second input where the first is true, and otherwise that of the third.
    op Select("select"): Named { extensions [pointwise(Apply(Kind::Select))] }

    /// The product of two matrices. `indexing_maps` can transpose or broadcast them.
    op Matmul("matmul"): Remappable { extensions [letters("mnk", "mk,kn,mn", Product)] }
    /// A batch of products of matrices.
    op BatchMatmul("batch_matmul"): Remappable { extensions [letters("bmnk", "bmk,bkn,bmn", Product)] }
    /// The sum of a batch of products of matrices.
    op BatchReduceMatmul("batch_reduce_matmul"): Remappable { extensions [letters("bmnk", "bmk,bkn,mn", Product)] }
    /// The product of two matrices that have zero points.
    op QuantizedMatmul("quantized_matmul"): Spelled { extensions [letters("mnk", "mk,kn,,,mn", QuantizedProduct)] }
    /// A batch of products of matrices that have zero points.
    op QuantizedBatchMatmul("quantized_batch_matmul"): Spelled { extensions [letters("bmnk", "bmk,bkn,,,bmn", QuantizedProduct)] }
    /// The product of two tiled matrices, the second transposed.
    op Mmt4D("mmt4d"): Spelled { extensions [letters("MNKmnk", "MKmk,NKnk,MNmn", Product)] }
    /// A batch of products of tiled matrices, the second transposed.
    op BatchMmt4D("batch_mmt4d"): Spelled { extensions [letters("bMNKmnk", "bMKmk,bNKnk,bMNmn", Product)] }
    /// A matrix times a vector.
    op Matvec("matvec"): Spelled { extensions [letters("mk", "mk,k,m", Product)] }
    /// A vector times a matrix.
    op Vecmat("vecmat"): Spelled { extensions [letters("nk", "k,kn,n", Product)] }
    /// A batch of matrices times vectors.
    op BatchMatvec("batch_matvec"): Spelled { extensions [letters("bmk", "bmk,bk,bm", Product)] }
    /// A batch of vectors times matrices.
    op BatchVecmat("batch_vecmat"): Spelled { extensions [letters("bnk", "bk,bkn,bn", Product)] }
    /// The inner product of two vectors.
    op Dot("dot"): Spelled { extensions [letters("k", "k,k,", Product)] }

    /// A convolution along one dimension, without batches or channels.
    op Conv1D("conv_1d"): Spelled { extensions [letters("wx", "(wx),x,w", Product)] }
    /// A convolution along two dimensions, without batches or channels.
    op Conv2D("conv_2d"): Spelled { extensions [letters("hwyx", "(hy)(wx),yx,hw", Product)] }
    /// A convolution along three dimensions, without batches or channels.
    op Conv3D("conv_3d"): Spelled { extensions [letters("dhwzyx", "(dz)(hy)(wx),zyx,dhw", Product)] }
    /// A convolution of an input in NWC with a filter in WCF.
    op Conv1DNwcWcf("conv_1d_nwc_wcf"): Windowed { extensions [letters("nwfxc", "n(wx)c,xcf,nwf", Product)] }
    /// A convolution of an input in NCW with a filter in FCW.
    op Conv1DNcwFcw("conv_1d_ncw_fcw"): Windowed { extensions [letters("nfwcx", "nc(wx),fcx,nfw", Product)] }
    /// A convolution of an input in NHWC with a filter in HWCF.
    op Conv2DNhwcHwcf("conv_2d_nhwc_hwcf"): Windowed { extensions [letters("nhwfyxc", "n(hy)(wx)c,yxcf,nhwf", Product)] }
    /// A convolution of an input in NHWC with a filter in FHWC.
    op Conv2DNhwcFhwc("conv_2d_nhwc_fhwc"): Windowed { extensions [letters("nhwfyxc", "n(hy)(wx)c,fyxc,nhwf", Product)] }
    /// A convolution of an input in NHWC with a filter in HWCF, with zero points.
    op Conv2DNhwcHwcfQ("conv_2d_nhwc_hwcf_q"): Windowed { extensions [letters("nhwfyxc", "n(hy)(wx)c,yxcf,,,nhwf", QuantizedProduct)] }
    /// A convolution of an input in NHWC with a filter in FHWC, with zero points.
    op Conv2DNhwcFhwcQ("conv_2d_nhwc_fhwc_q"): Windowed { extensions [letters("nhwfyxc", "n(hy)(wx)c,fyxc,,,nhwf", QuantizedProduct)] }
    /// A convolution of an input in NCHW with a filter in FCHW, with zero points.
    op Conv2DNchwFchwQ("conv_2d_nchw_fchw_q"): Windowed { extensions [letters("nfhwcyx", "nc(hy)(wx),fcyx,,,nfhw", QuantizedProduct)] }
    /// A convolution of an input in NCHW with a filter in FCHW.
    op Conv2DNchwFchw("conv_2d_nchw_fchw"): Windowed { extensions [letters("nfhwcyx", "nc(hy)(wx),fcyx,nfhw", Product)] }
    /// A grouped convolution of an input in NGCHW with a filter in FGCHW.
    op Conv2DNgchwFgchw("conv_2d_ngchw_fgchw"): Windowed { extensions [letters("ngfhwcyx", "ngc(hy)(wx),fgcyx,ngfhw", Product)] }
    /// A grouped convolution of an input in NGCHW with a filter in GFCHW.
    op Conv2DNgchwGfchw("conv_2d_ngchw_gfchw"): Windowed { extensions [letters("ngfhwcyx", "ngc(hy)(wx),gfcyx,ngfhw", Product)] }
    /// A grouped convolution of an input in NHWGC with a filter in GFHWC.
    op Conv2DNhwgcGfhwc("conv_2d_nhwgc_gfhwc"): Windowed { extensions [letters("nhwgfyxc", "n(hy)(wx)gc,gfyxc,nhwgf", Product)] }
    /// A grouped convolution of an input in NHWGC with a filter in GFHWC, with zero points.
    op Conv2DNhwgcGfhwcQ("conv_2d_nhwgc_gfhwc_q"): Windowed { extensions [letters("nhwgfyxc", "n(hy)(wx)gc,gfyxc,,,nhwgf", QuantizedProduct)] }
    /// A grouped convolution of an input in NGCHW with a filter in GFCHW, with zero points.
    op Conv2DNgchwGfchwQ("conv_2d_ngchw_gfchw_q"): Windowed { extensions [letters("ngfhwcyx", "ngc(hy)(wx),gfcyx,,,ngfhw", QuantizedProduct)] }
    /// A convolution of an input in NDHWC with a filter in DHWCF.
    op Conv3DNdhwcDhwcf("conv_3d_ndhwc_dhwcf"): Windowed { extensions [letters("ndhwfzyxc", "n(dz)(hy)(wx)c,zyxcf,ndhwf", Product)] }
    /// A convolution of an input in NDHWC with a filter in DHWCF, with zero points.
    op Conv3DNdhwcDhwcfQ("conv_3d_ndhwc_dhwcf_q"): Windowed { extensions [letters("ndhwfzyxc", "n(dz)(hy)(wx)c,zyxcf,,,ndhwf", QuantizedProduct)] }
    /// A convolution of an input in NCDHW with a filter in FCDHW.
    op Conv3DNcdhwFcdhw("conv_3d_ncdhw_fcdhw"): Windowed { extensions [letters("nfdhwczyx", "nc(dz)(hy)(wx),fczyx,nfdhw", Product)] }
    /// A convolution of each channel of an input in NWC with its own filter, in WC.
    op DepthwiseConv1DNwcWc("depthwise_conv_1d_nwc_wc"): Windowed { extensions [letters("nwcx", "n(wx)c,xc,nwc", Product)] }
    /// A convolution of each channel of an input in NCW with its own filter, in CW.
    op DepthwiseConv1DNcwCw("depthwise_conv_1d_ncw_cw"): Windowed { extensions [letters("nwcx", "nc(wx),cx,ncw", Product)] }
    /// A convolution of each channel of an input in NWC with its own filter, in WCM.
    op DepthwiseConv1DNwcWcm("depthwise_conv_1d_nwc_wcm"): Windowed { extensions [letters("nwcmx", "n(wx)c,xcm,nwcm", Product)] }
    /// A convolution of each channel of an input in NHWC with its own filter, in HWC.
    op DepthwiseConv2DNhwcHwc("depthwise_conv_2d_nhwc_hwc"): Windowed { extensions [letters("nhwcyx", "n(hy)(wx)c,yxc,nhwc", Product)] }
    /// A convolution of each channel of an input in NCHW with its own filter, in CHW.
    op DepthwiseConv2DNchwChw("depthwise_conv_2d_nchw_chw"): Windowed { extensions [letters("nhwcyx", "nc(hy)(wx),cyx,nchw", Product)] }
    /// A convolution of each channel of an input in NHWC with its own filter, in HWC, with zero points.
    op DepthwiseConv2DNhwcHwcQ("depthwise_conv_2d_nhwc_hwc_q"): Windowed { extensions [letters("nhwcyx", "n(hy)(wx)c,yxc,,,nhwc", QuantizedProduct)] }
    /// A convolution of each channel of an input in NHWC with its own filter, in HWCM.
    op DepthwiseConv2DNhwcHwcm("depthwise_conv_2d_nhwc_hwcm"): Windowed { extensions [letters("nhwcmyx", "n(hy)(wx)c,yxcm,nhwcm", Product)] }
    /// A convolution of each channel of an input in NHWC with its own filter, in HWCM, with zero points.
    op DepthwiseConv2DNhwcHwcmQ("depthwise_conv_2d_nhwc_hwcm_q"): Windowed { extensions [letters("nhwcmyx", "n(hy)(wx)c,yxcm,,,nhwcm", QuantizedProduct)] }
    /// A convolution of each channel of an input in NDHWC with its own filter, in DHWC.
    op DepthwiseConv3DNdhwcDhwc("depthwise_conv_3d_ndhwc_dhwc"): Windowed { extensions [letters("ndhwzyxc", "n(dz)(hy)(wx)c,zyxc,ndhwc", Product)] }
    /// A convolution of each channel of an input in NCDHW with its own filter, in CDHW.
    op DepthwiseConv3DNcdhwCdhw("depthwise_conv_3d_ncdhw_cdhw"): Windowed { extensions [letters("ndhwzyxc", "nc(dz)(hy)(wx),czyx,ncdhw", Product)] }
    /// A convolution of each channel of an input in NDHWC with its own filter, in DHWCM.
    op DepthwiseConv3DNdhwcDhwcm("depthwise_conv_3d_ndhwc_dhwcm"): Windowed { extensions [letters("ndhwmzyxc", "n(dz)(hy)(wx)c,zyxcm,ndhwcm", Product)] }
    /// The sum of each window of an input in NHWC.
    op PoolingNhwcSum("pooling_nhwc_sum"): Windowed { extensions [letters("nhwcyx", "n(hy)(wx)c,yx,nhwc", Pool(Kind::Add))] }
    /// The sum of each window of an input in NCHW.
    op PoolingNchwSum("pooling_nchw_sum"): Windowed { extensions [letters("nchwyx", "nc(hy)(wx),yx,nchw", Pool(Kind::Add))] }
    /// The greatest element of each window of an input in NHWC.
    op PoolingNhwcMax("pooling_nhwc_max"): Windowed { extensions [letters("nhwcyx", "n(hy)(wx)c,yx,nhwc", Pool(Kind::MaxSigned))] }
    /// The greatest unsigned integer of each window of an input in NHWC.
    op PoolingNhwcMaxUnsigned("pooling_nhwc_max_unsigned"): Windowed { extensions [letters("nhwcyx", "n(hy)(wx)c,yx,nhwc", Pool(Kind::MaxUnsigned))] }
    /// The greatest element of each window of an input in NCHW.
    op PoolingNchwMax("pooling_nchw_max"): Windowed { extensions [letters("nchwyx", "nc(hy)(wx),yx,nchw", Pool(Kind::MaxSigned))] }
    /// The least element of each window of an input in NHWC.
    op PoolingNhwcMin("pooling_nhwc_min"): Windowed { extensions [letters("nhwcyx", "n(hy)(wx)c,yx,nhwc", Pool(Kind::MinSigned))] }
    /// The least unsigned integer of each window of an input in NHWC.
    op PoolingNhwcMinUnsigned("pooling_nhwc_min_unsigned"): Windowed { extensions [letters("nhwcyx", "n(hy)(wx)c,yx,nhwc", Pool(Kind::MinUnsigned))] }
    /// The sum of each window of an input in NWC.
    op PoolingNwcSum("pooling_nwc_sum"): Windowed { extensions [letters("nwcx", "n(wx)c,x,nwc", Pool(Kind::Add))] }
    /// The sum of each window of an input in NCW.
    op PoolingNcwSum("pooling_ncw_sum"): Windowed { extensions [letters("ncwx", "nc(wx),x,ncw", Pool(Kind::Add))] }
    /// The greatest element of each window of an input in NWC.
    op PoolingNwcMax("pooling_nwc_max"): Windowed { extensions [letters("nwcx", "n(wx)c,x,nwc", Pool(Kind::MaxSigned))] }
    /// The greatest unsigned integer of each window of an input in NWC.
    op PoolingNwcMaxUnsigned("pooling_nwc_max_unsigned"): Windowed { extensions [letters("nwcx", "n(wx)c,x,nwc", Pool(Kind::MaxUnsigned))] }
    /// The greatest element of each window of an input in NCW.
    op PoolingNcwMax("pooling_ncw_max"): Windowed { extensions [letters("ncwx", "nc(wx),x,ncw", Pool(Kind::MaxSigned))] }
    /// The least element of each window of an input in NWC.
    op PoolingNwcMin("pooling_nwc_min"): Windowed { extensions [letters("nwcx", "n(wx)c,x,nwc", Pool(Kind::MinSigned))] }
    /// The least unsigned integer of each window of an input in NWC.
    op PoolingNwcMinUnsigned("pooling_nwc_min_unsigned"): Windowed { extensions [letters("nwcx", "n(wx)c,x,nwc", Pool(Kind::MinUnsigned))] }
    /// The sum of each window of an input in NDHWC.
    op PoolingNdhwcSum("pooling_ndhwc_sum"): Windowed { extensions [letters("ndhwczyx", "n(dz)(hy)(wx)c,zyx,ndhwc", Pool(Kind::Add))] }
    /// The greatest element of each window of an input in NDHWC.
    op PoolingNdhwcMax("pooling_ndhwc_max"): Windowed { extensions [letters("ndhwczyx", "n(dz)(hy)(wx)c,zyx,ndhwc", Pool(Kind::MaxSigned))] }
    /// The least element of each window of an input in NDHWC.
    op PoolingNdhwcMin("pooling_ndhwc_min"): Windowed { extensions [letters("ndhwczyx", "n(dz)(hy)(wx)c,zyx,ndhwc", Pool(Kind::MinSigned))] }
}
