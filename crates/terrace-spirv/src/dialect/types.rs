//! The dialect's types, and what is inside a composite.

use super::syntax::types as syntax;
use super::*;
use terrace_ir::prelude::*;

dialect! {
    extend spirv;

    /// A fixed number of elements. Their stride is in bytes, and 0 if the array has no layout.
    type ArrayType("array") {
        params { count: I64, element: TypeAttr, stride: I64 }
        parse syntax::parse_array
        print syntax::print_array
        verify verify_array
    }

    /// As many elements as its buffer holds.
    type RuntimeArrayType("rtarray") {
        params { element: TypeAttr, stride: I64 }
        parse syntax::parse_runtime_array
        print syntax::print_runtime_array
        verify verify_parts
    }

    /// A pointer into a storage class.
    type PointerType("ptr") {
        params { pointee: TypeAttr, storageClass: Bare<StorageClass> }
        format "`<` $pointee `,` $storageClass `>`"
        verify verify_parts
    }

    /// A record, whose members all have offsets or have none. Inside itself, one with a name is spelled by that alone.
    type StructType("struct") {
        params {
            name: Str?, members: ArrayOf<TypeAttr>?, offsets: I64Array, memberDecorations: ArrayOf<Decorations>,
            decorations: Decorations,
        }
        parse syntax::parse_struct
        print syntax::print_struct
        verify verify_struct
    }

    /// Two to four columns, each a vector of two to four floats.
    type MatrixType("matrix") {
        params { columns: I64, column: TypeAttr }
        parse syntax::parse_matrix
        print syntax::print_matrix
        verify verify_matrix
    }

    /// A matrix whose elements are spread over the invocations of a scope.
    type CooperativeMatrixType("coopmatrix") {
        params { rows: I64, columns: I64, element: TypeAttr, scope: Scope, usage: CooperativeMatrixUse }
        parse syntax::parse_cooperative_matrix
        print syntax::print_cooperative_matrix
        verify verify_parts
    }

    /// An opaque array of texels.
    type ImageType("image") {
        params {
            element: TypeAttr, dim: Bare<Dim>, depth: Bare<ImageDepth>, arrayed: Bare<ImageArrayed>,
            sampling: Bare<ImageSampling>, samplerUse: Bare<ImageSamplerUse>, format: Bare<ImageFormat>,
        }
        format "`<` $element `,` $dim `,` $depth `,` $arrayed `,` $sampling `,` $samplerUse `,` $format `>`"
    }

    /// An image together with its sampler.
    type SampledImageType("sampled_image") {
        params { image: TypeAttr }
        format "`<` $image `>`"
        verify verify_sampled_image
    }

    /// A tensor of Arm's extension. One without a shape has no known rank.
    type TensorArmType("arm.tensor") {
        params { shape: I64Array?, element: TypeAttr }
        parse syntax::parse_tensor
        print syntax::print_tensor
        verify verify_tensor
    }
}

/// A decoration of a struct or a member, and its value if it has one.
pub type Decorated = (Decoration, Option<Attr>);

kinds! {
    pub Decorations("a list of decorations") -> Vec<Decorated> {
        read: |cx, attr| {
            let one = |item: &Attr| {
                let parts = item.as_array(cx)?;
                Some((parts.first()?.get::<Decoration>(cx)?, parts.get(1).copied()))
            };
            attr.as_array(cx)?.iter().map(one).collect()
        },
        make: |cx, list| {
            let one = |(case, value)| Attr::array(cx, [Decoration::make(cx, case)].into_iter().chain(value));
            Attr::array(cx, list.into_iter().map(one))
        },
    }
}

pub fn pointer_to(cx: &Context, pointee: Type, class: StorageClass) -> Type {
    *PointerType::new(cx, pointee, class)
}

/// The struct without a name or decorations that has these members, at these offsets if there are any.
pub fn struct_of(cx: &Context, members: &[Type], offsets: &[i64]) -> Type {
    *StructType::new(cx, None, Some(members.to_vec()), offsets, vec![Vec::new(); members.len()], Vec::new())
}

impl StructType {
    /// Without a name, the order of its decorations does not tell two structs apart.
    pub(crate) fn decorated(
        cx: &Context,
        name: Option<&str>,
        members: Vec<Type>,
        offsets: &[i64],
        mut of_members: Vec<Vec<Decorated>>,
        mut own: Vec<Decorated>,
    ) -> Self {
        if name.is_none() {
            of_members.iter_mut().chain([&mut own]).for_each(|list| list.sort_by_key(|entry| entry.0.value()));
        }
        Self::new(cx, name, Some(members), offsets, of_members, own)
    }

    /// Stands for the struct of this name, inside that struct.
    pub(crate) fn reference(cx: &Context, name: &str) -> Self {
        Self::new(cx, Some(name), None, &[], Vec::new(), Vec::new())
    }

    fn member_attrs(self, cx: &Context) -> &[Attr] {
        self.params(cx)[1].and_then(|members| members.as_array(cx)).unwrap_or_default()
    }

    fn member(self, cx: &Context, index: usize) -> Option<Type> {
        let member = self.member_attrs(cx).get(index)?.as_type(cx)?;
        let points_back =
            |pointer: &PointerType| self.name(cx).is_some_and(|name| pointer.pointee(cx) == *Self::reference(cx, name));
        let back = member.cast::<PointerType>(cx).filter(points_back);
        Some(back.map_or(member, |pointer| pointer_to(cx, *self, pointer.storage_class(cx))))
    }
}

pub fn pointee(cx: &Context, ty: Type) -> Option<Type> {
    Some(ty.cast::<PointerType>(cx)?.pointee(cx))
}

pub(crate) fn storage_class(cx: &Context, ty: Type) -> Option<StorageClass> {
    Some(ty.cast::<PointerType>(cx)?.storage_class(cx))
}

/// The types directly inside one of the dialect's.
pub(crate) fn parts(cx: &Context, ty: Type) -> Types {
    let items =
        ty.params(cx).iter().flatten().flat_map(|param| param.as_array(cx).unwrap_or(std::slice::from_ref(param)));
    items.filter_map(|item| item.as_type(cx)).collect()
}

/// How many members a composite has, if its type says.
pub(crate) fn member_count(cx: &Context, ty: Type) -> Option<i64> {
    if let Some(array) = ty.cast::<ArrayType>(cx) {
        Some(array.count(cx))
    } else if let Some(record) = ty.cast::<StructType>(cx) {
        Some(record.member_attrs(cx).len() as i64)
    } else if let Some(matrix) = ty.cast::<MatrixType>(cx) {
        Some(matrix.columns(cx))
    } else if let Some(tensor) = ty.cast::<TensorArmType>(cx) {
        tensor.shape(cx)?.iter().try_fold(1i64, |count, &size| count.checked_mul(size).filter(|_| size != DYNAMIC))
    } else {
        ty.element_count(cx).filter(|_| ty.is_vector(cx))
    }
}

/// The type of a struct's member, or of any member of another composite.
pub(crate) fn member(cx: &Context, ty: Type, index: i64) -> Option<Type> {
    match ty.cast::<StructType>(cx) {
        Some(record) => record.member(cx, usize::try_from(index).ok()?),
        None if ty.is_vector(cx) => Some(ty.element(cx)),
        None => Composite.accepts(cx, ty).then(|| parts(cx, ty)[0]),
    }
}

/// The type that `indices` lead to inside nested composites.
pub(crate) fn member_at(cx: &Context, composite: Type, indices: &[i64]) -> Result<Type> {
    ensure!(!indices.is_empty(), "needs at least one index");
    indices.iter().try_fold(composite, |ty, &index| {
        ensure!(Composite.accepts(cx, ty), "looks inside {}, which is no composite", ty.show(cx));
        let inside = index >= 0 && member_count(cx, ty).is_none_or(|count| index < count);
        let found = member(cx, ty, index).filter(|_| inside);
        found.ok_or_else(|| error!("asks for member {index}, which {} does not have", ty.show(cx)))
    })
}

fn verify_parts(ty: Type, cx: &Context) -> Result<()> {
    for part in parts(cx, ty) {
        let is_ours = is_of_dialect(cx, part);
        let is_vector = Vector.accepts(cx, part);
        ensure!(is_ours || is_vector || Scalar.accepts(cx, part), "a SPIR-V type cannot hold {}", part.show(cx));
    }
    Ok(())
}

fn verify_array(array: ArrayType, cx: &Context) -> Result<()> {
    let count = array.count(cx);
    ensure!(count > 0 && u32::try_from(count).is_ok(), "an array has at least one element, and fewer than 2^32");
    verify_parts(*array, cx)
}

fn verify_struct(record: StructType, cx: &Context) -> Result<()> {
    let (members, offsets) = (record.member_attrs(cx).len(), record.offsets(cx).len());
    ensure!(offsets == 0 || offsets == members, "either every member of a struct has an offset, or none has");
    Ok(())
}

fn verify_matrix(matrix: MatrixType, cx: &Context) -> Result<()> {
    let column = matrix.column(cx);
    ensure!((2..=4).contains(&matrix.columns(cx)), "a matrix has 2, 3 or 4 columns");
    let fits = column.is_vector(cx) && matches!(column.shape(cx), [2..=4]) && column.element(cx).is_float(cx);
    ensure!(fits, "a matrix's column is a vector of 2, 3 or 4 floats, unlike {}", column.show(cx));
    Ok(())
}

fn verify_sampled_image(sampled: SampledImageType, cx: &Context) -> Result<()> {
    let Some(image) = sampled.image(cx).cast::<ImageType>(cx) else {
        bail!("a sampled image holds an image, not {}", sampled.image(cx).show(cx));
    };
    let dim = image.dim(cx);
    ensure!(!matches!(dim, Dim::SubpassData | Dim::Buffer), "an image of the dimension {dim} cannot be sampled");
    Ok(())
}

fn verify_tensor(tensor: TensorArmType, cx: &Context) -> Result<()> {
    const MOST_DIMENSIONS: usize = 1024;
    if let Some(shape) = tensor.shape(cx) {
        ensure!(!shape.is_empty() && !shape.contains(&0), "an arm.tensor has at least one dimension, and none is 0");
        ensure!(shape.len() <= MOST_DIMENSIONS, "an arm.tensor has at most {MOST_DIMENSIONS} dimensions");
        let unknown = shape.iter().filter(|&&size| size == DYNAMIC).count();
        ensure!(unknown == 0 || unknown == shape.len(), "either every size of an arm.tensor is known, or none is");
    }
    ensure!(Scalar.accepts(cx, tensor.element(cx)), "an arm.tensor holds scalars");
    Ok(())
}
