use super::{Extents, canonicalize, fold, syntax, verify};
use terrace_ir::function;
use terrace_ir::prelude::*;

fn is_list(cx: &Context, ty: Type) -> bool {
    RankedTensor.accepts(cx, ty) && ty.rank(cx) == 1
}

constraints! {
    pub ExtentTensor("a tensor of indices of rank 1") = |ty, cx| is_list(cx, ty) && ty.element(cx).is_index();
    pub ShapeLike("a shape, or a tensor of indices of rank 1") = |ty, cx| ty.is::<Shape>(cx) || ExtentTensor.accepts(cx, ty);
    pub SizeLike("a size or an index") = |ty, cx| ty.is::<Size>(cx) || ty.is_index();
    ShapeOrSize("a shape or a size") = |ty, cx| ty.is::<Shape>(cx) || ty.is::<Size>(cx);
    Measure("a shape, a size, an index or a tensor of extents") = |ty, cx| ShapeLike.accepts(cx, ty) || SizeLike.accepts(cx, ty);
    Measurable("a shaped type, or a value with its shape") = |ty, cx| ty.is_shaped(cx) || ty.is::<ValueShape>(cx);
    IndexTensor("a tensor of indices") = |ty, cx| ty.is_tensor(cx) && ty.element(cx).is_index();
    IntegerList("a tensor of integers of rank 1, or a value with its shape") =
        |ty, cx| is_list(cx, ty) && ty.element(cx).is_int_or_index(cx) || ty.is::<ValueShape>(cx);
}

dialect! {
    /// Arithmetic on shapes, and constraints that they must meet.
    shape { materialize super::materialize }

    /// A list of extents, which may be unknown in part or whole, or an error.
    type Shape("shape");
    /// An extent, which may be unknown, or an error.
    type Size("size");
    /// A value together with a shape for it.
    type ValueShape("value_shape");
    /// Proof that a constraint holds. It orders the code that relies on that, and is nothing at run time.
    type Witness("witness");

    /// A shape that is known.
    op ConstShape("const_shape") -> (result: ShapeLike) {
        attrs { shape: Extents }
        parse syntax::parse_const_shape
        print syntax::print_const_shape
        traits [Pure, Constant]
        verify verify::const_shape
    }

    /// A size that is known.
    op ConstSize("const_size") -> (result: exactly(Size::new)) {
        attrs { value: Index }
        format "$value attr-dict"
        traits [Pure, Constant]
        names syntax::size_name
    }

    /// The witness of a constraint that is known to hold, or to fail.
    op ConstWitness("const_witness") -> (result: exactly(Witness::new)) {
        attrs { passing: Bool }
        format "$passing attr-dict"
        traits [Pure, Constant]
    }

    family Unary { format "operands attr-dict `:` type(operands) `->` type(results)" traits [Pure] }
    family Binary { format "$lhs `,` $rhs attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)" traits [Pure] }
    family Arithmetic: Binary (lhs: SizeLike, rhs: SizeLike) -> (result: SizeLike) { verify verify::keeps_errors }
    family Extreme: Binary (lhs: ShapeOrSize, rhs: ShapeOrSize) -> (result: ShapeOrSize) {
        traits [Commutative]
        infer verify::extreme_type
        fold fold::of_equals
    }

    /// The sum of two sizes.
    op Add("add"): Arithmetic { traits [Commutative] fold fold::add }
    /// The product of two sizes.
    op Mul("mul"): Arithmetic { traits [Commutative] fold fold::mul }
    /// The quotient of two sizes, rounded down.
    op Div("div"): Arithmetic { fold fold::div }
    /// The greater of two sizes, or of each pair of extents.
    op Max("max"): Extreme;
    /// The lesser of two sizes, or of each pair of extents.
    op Min("min"): Extreme;

    /// The extents of one shape, and then those of another.
    op Concat("concat"): Binary (lhs: ShapeLike, rhs: ShapeLike) -> (result: ShapeLike) { fold fold::concat }

    /// The extents before a position, and the rest. A negative position counts from the end.
    op SplitAt("split_at")(operand: ShapeLike, index: SizeLike) -> (head: ShapeLike, tail: ShapeLike) {
        traits [Pure]
        names ["head", "tail"]
        fold fold::split_at
    }

    /// Any one of several shapes that are to be the same.
    op AnyOf("any")(inputs: [ShapeLike]) -> (result: ShapeLike) {
        format "$inputs attr-dict `:` type($inputs) `->` type($result)"
        traits [Pure, Commutative]
        fold fold::any
    }

    /// The shape to which several broadcast, as in NumPy.
    op Broadcast("broadcast")(shapes: [ShapeLike]) -> (result: ShapeLike) {
        attrs { error: Str? }
        format "$shapes attr-dict `:` type($shapes) `->` type($result)"
        traits [Pure, Commutative]
        verify verify::keeps_errors
        fold fold::broadcast
        canonicalize [
            canonicalize::broadcast_rank, canonicalize::broadcast_of_constants, canonicalize::broadcast_of_one,
            canonicalize::forgetful_casts, canonicalize::repeated_operands, canonicalize::scalar_shapes,
        ]
    }

    /// All that two shapes or sizes say together, or an error where they disagree.
    op Meet("meet")(arg0: Measure, arg1: Measure) -> (result: Measure) {
        attrs { error: Str? }
        format "$arg0 `,` $arg1 (`,` `error` `=` $error^)? attr-dict `:` type($arg0) `,` type($arg1) `->` type($result)"
        traits [Commutative]
        verify verify::meet
    }

    /// The shape of a value.
    op ShapeOf("shape_of"): Unary (arg: Measurable) -> (result: ShapeLike) {
        verify [verify::keeps_errors, verify::shape_of]
        fold fold::shape_of
        canonicalize [canonicalize::shape_of_reshape, canonicalize::extents_of_shape_of]
    }

    /// The number of a shape's extents.
    op Rank("rank"): Unary (shape: ShapeLike) -> (rank: SizeLike) { verify verify::keeps_errors fold fold::rank }

    /// The product of a shape's extents.
    op NumElements("num_elements"): Unary (shape: ShapeLike) -> (result: SizeLike) {
        verify verify::keeps_errors
        fold fold::num_elements
    }

    /// One extent of a shape.
    op GetExtent("get_extent")(shape: ShapeLike, dim: SizeLike) -> (extent: SizeLike) {
        format "$shape `,` $dim attr-dict `:` type($shape) `,` type($dim) `->` type($extent)"
        traits [Pure]
        verify verify::keeps_errors
        fold fold::get_extent
    }

    /// One extent of the shape of a value.
    op Dim("dim")(value: AnyShaped, index: SizeLike) -> (extent: SizeLike) {
        format "$value `,` $index attr-dict `:` type($value) `,` type($index) `->` type($extent)"
        traits [Pure]
        fold fold::dim
    }

    /// The shape that has these extents.
    op FromExtents("from_extents")(extents: [SizeLike]) -> (shape: exactly(Shape::new)) {
        format "$extents attr-dict `:` type($extents)"
        traits [Pure]
        fold fold::from_extents
    }

    /// The shape whose extents a tensor holds.
    op FromExtentTensor("from_extent_tensor")(input: ExtentTensor) -> (result: exactly(Shape::new)) {
        format "$input attr-dict `:` type($input)"
        traits [Pure]
        canonicalize canonicalize::shape_of_tensor
    }

    /// A tensor of a shape's extents. The shape must not be an error.
    op ToExtentTensor("to_extent_tensor"): Unary (input: ShapeLike) -> (result: IndexTensor) {
        fold fold::same_constant
        canonicalize canonicalize::tensor_of_shape
    }

    /// An index as a size.
    op IndexToSize("index_to_size")(arg: index) -> (result: exactly(Size::new)) {
        format "$arg attr-dict"
        traits [Pure]
        fold fold::same_size
    }

    /// A size as an index. The size must not be an error.
    op SizeToIndex("size_to_index")(arg: SizeLike) -> (result: index) {
        format "$arg attr-dict `:` type($arg)"
        traits [Pure]
        fold fold::same_size
    }

    /// The shape whose extents are a value's elements.
    op ValueAsShape("value_as_shape"): Unary (arg: IntegerList) -> (result: ShapeLike);

    /// Pairs a value with a shape.
    op With("with_shape")(operand: Measurable, shape: ShapeLike) -> (result: exactly(ValueShape::new)) {
        format "operands attr-dict `:` type($operand) `,` type($shape)"
        traits [Pure]
    }

    /// The value of such a pair.
    op ValueOf("value_of")(arg: exactly(ValueShape::new)) -> (result: AnyShaped) {
        format "$arg attr-dict `:` type($result)"
        traits [Pure]
    }

    /// Prints a shape or a size, and passes it on.
    op DebugPrint("debug_print")(input: ShapeOrSize) -> (output: ShapeOrSize);

    family Test(shapes: [ShapeLike]) -> (result: i1) { format "$shapes attr-dict `:` type($shapes)" traits [Commutative] }
    family Requirement: Test (shapes: [ShapeLike]) -> (result: exactly(Witness::new));

    /// Whether shapes are all the same.
    op ShapeEq("shape_eq"): Test { traits [Pure] fold fold::shape_eq }
    /// Whether shapes broadcast to one.
    op IsBroadcastable("is_broadcastable"): Test { fold fold::broadcastable canonicalize canonicalize::repeated_operands }
    /// Requires that shapes are all the same.
    op CstrEq("cstr_eq"): Requirement { fold fold::cstr_eq }
    /// Requires that shapes broadcast to one.
    op CstrBroadcastable("cstr_broadcastable"): Requirement {
        verify verify::two_shapes
        fold fold::broadcastable
        canonicalize [canonicalize::forgetful_casts, canonicalize::repeated_operands, canonicalize::scalar_shapes]
    }

    /// Requires that a condition holds.
    op CstrRequire("cstr_require")(pred: i1) -> (result: exactly(Witness::new)) {
        attrs { msg: Str }
        format "$pred `,` $msg attr-dict"
        fold fold::same_constant
    }

    /// The witness that several constraints all hold.
    op AssumingAll("assuming_all")(inputs: [exactly(Witness::new)]) -> (result: exactly(Witness::new)) {
        format "$inputs attr-dict"
        traits [Pure, Commutative]
        verify verify::some_witness
        fold fold::assuming_all
        canonicalize [canonicalize::nested_witnesses, canonicalize::repeated_operands]
    }

    /// Runs code that relies on a constraint.
    op Assuming("assuming")(witness: exactly(Witness::new)) -> (results: [Any]) {
        regions { doRegion: One }
        parse syntax::parse_assuming
        print syntax::print_assuming
        terminator AssumingYield
        traits [RecursiveEffects, NoRegionArguments]
        canonicalize [canonicalize::assuming_what_holds, canonicalize::unused_results]
    }

    /// Runs its region on each extent of a shape, which is given the position, the extent and the values so far.
    op Reduce("reduce")(shape: ShapeLike, initVals: [Any]) -> (result: [Any]) {
        regions { region: One }
        parse syntax::parse_reduce
        print syntax::print_reduce
        terminator Yield
        verify verify::reduce
    }

    family Exit(operands: [Any]) {
        format "attr-dict ($operands^ `:` type($operands))?"
        traits [Pure, Terminator, ReturnLike]
    }

    /// Gives the results of a `shape.assuming`.
    op AssumingYield("assuming_yield"): Exit { parents [Assuming] verify verify::yielded }
    /// Gives the next values of a `shape.reduce`.
    op Yield("yield"): Exit { parents [Reduce, FunctionLibrary] verify verify::yielded }
    /// Leaves a `shape.func`.
    op Return("return"): Exit { parents [Func] }

    /// A function that computes shapes.
    op Func("func") {
        attrs {
            sym_name: SymbolName,
            function_type: FunctionType,
            arg_attrs: ArrayOf<Dict>?,
            res_attrs: ArrayOf<Dict>?,
            sym_visibility: Str?,
        }
        regions { body: Any }
        parse crate::func::parse_function
        print crate::func::print_function
        default_dialect "shape"
        traits [IsolatedFromAbove, Symbol, AffineScope, AllocationScope]
        implements [function::Function]
        verify [function::verify_declaration_is_hidden, function::verify]
    }

    /// Functions that compute shapes, and for the name of an op the one that gives the shapes of its results.
    op FunctionLibrary("function_library") {
        attrs { sym_name: SymbolName, sym_visibility: Str?, mapping: Dict }
        regions { body: One }
        format "$sym_name attr-dict-with-keyword $body `mapping` $mapping"
        default_dialect "shape"
        traits [IsolatedFromAbove, Symbol, SymbolTable, NoTerminator, NoRegionArguments, AffineScope]
    }
}
