//! An op's attributes as VHLO lists them: a field for each part of a structure, and one for each that is left out.
//! The values here are builtin attributes.

use super::attrs::ApiVersionV1;
use crate::{
    Accuracy, AccuracyMode, ApiVersion, ChannelHandle, CompareType, ConvDimensions, DotAlgorithm, DotDimensions,
    GatherDimensions, Precision, ScatterDimensions,
};
use terrace_ir::dialect::{AttrDef, AttrField, Presence};
use terrace_ir::prelude::*;

pub type Fields = Vec<(&'static str, Attr)>;

/// A splat can be of any length for a few bytes.
const MAX_SPLAT_LIST: usize = 1 << 16;

/// The fields for each list of a [`ConvDimensions`].
const CONVOLUTION: [[&str; 3]; 3] = [
    ["input_batch_dimension", "input_feature_dimension", "input_spatial_dimensions"],
    ["kernel_input_feature_dimension", "kernel_output_feature_dimension", "kernel_spatial_dimensions"],
    ["output_batch_dimension", "output_feature_dimension", "output_spatial_dimensions"],
];

pub fn find(fields: &Fields, name: &str) -> Option<Attr> {
    fields.iter().find(|field| field.0 == name).map(|field| field.1)
}

/// A tensor of rank 1.
pub fn list(cx: &Context, element: Type, items: &[i64]) -> Attr {
    let ty = Type::tensor(cx, &[items.len() as i64], element);
    Attr::dense_elements(cx, ty, items.iter().map(|&item| Attr::int(cx, element, item)))
}

fn items(cx: &Context, attr: Attr) -> Option<Vec<i64>> {
    let dense = attr.as_dense(cx).filter(|dense| dense.ty().rank(cx) == 1)?;
    (!dense.is_splat() || dense.len(cx) <= MAX_SPLAT_LIST).then_some(())?;
    dense.ints(cx)?.map(|item| item.resize(64, item.width() > 1).to_i64()).collect()
}

/// A dialect's attribute, if its parameters make one.
pub fn checked(cx: &Context, attr: Attr) -> Result<Attr> {
    if let AttrData::Dialect { def, params } = attr.data(cx) {
        def.check(cx, attr, params).map_err(|error| error.about(&format!("has a '{}' in which", def.name)))?;
    }
    Ok(attr)
}

/// What a field holds when its op leaves it out. `rank` is that of the op's windows.
pub fn default(cx: &Context, name: &str, rank: usize) -> Option<Attr> {
    let filled = |shape: &[i64], element, value| {
        let count = shape.iter().product::<i64>().min(1) as usize;
        Attr::dense_elements(cx, Type::tensor(cx, shape, element), vec![Attr::int(cx, element, value); count])
    };
    Some(match name {
        "window_dimensions" | "window_strides" | "window_dilations" | "base_dilations" | "lhs_dilation"
        | "rhs_dilation" => filled(&[rank as i64], Type::I64, 1),
        "window_reversal" => filled(&[rank as i64], Type::I1, 0),
        "padding" => filled(&[rank as i64, 2], Type::I64, 0),
        "known_expanding_dimensions"
        | "known_nonexpanding_dimensions"
        | "source_target_pairs"
        | "operand_batching_dims"
        | "start_indices_batching_dims"
        | "input_batching_dims"
        | "scatter_indices_batching_dims" => list(cx, Type::I64, &[]),
        "arg_attrs" | "res_attrs" | "layout" | "operand_layouts" | "result_layouts" => Attr::array(cx, []),
        "backend_config" | "sym_visibility" => Attr::string(cx, ""),
        "channel_id" | "version" => I64::make(cx, 0),
        "use_global_device_ids" => Attr::FALSE,
        "compare_type" => CompareType::make(cx, CompareType::Notype),
        "precision_config" => ArrayOf::<Precision>::make(cx, vec![Precision::Default; 2]),
        "result_accuracy" => *Accuracy::new(cx, 0.0, 0.0, 0, AccuracyMode::Default),
        _ if DotAlgorithm::def().params.iter().any(|param| param.name == name) => Type::NONE.to_attr(cx),
        _ => return None,
    })
}

/// Whether a field says no more than its absence would.
pub fn is_default(cx: &Context, name: &str, value: Attr) -> bool {
    let Some(default) = default(cx, name, 1) else { return false };
    match (name, value.data(cx), default.as_scalar(cx)) {
        ("precision_config", AttrData::Array(items), _) => {
            items.iter().all(|item| item.get::<Precision>(cx) == Some(Precision::Default))
        }
        ("backend_config", AttrData::Dict(entries), _) => entries.is_empty(),
        ("window_dimensions", ..) => false,
        (_, AttrData::Dense(_), Some(filler)) => value.as_scalar(cx) == Some(filler),
        (_, AttrData::Dense(dense), None) => dense.is_empty(),
        _ => value == default,
    }
}

/// The number of dimensions that an op's windows have.
pub fn window_rank(cx: &Context, fields: &Fields, operand: Option<Type>) -> usize {
    let stated = find(fields, CONVOLUTION[0][2]).and_then(|dims| items(cx, dims)).map(|dims| dims.len());
    stated.or(operand.map(|ty| ty.rank(cx))).unwrap_or(0)
}

/// The fields that an op states.
pub fn flatten(ir: &Body, op: Op) -> Fields {
    let mut fields = Fields::new();
    for (field, &slot) in op.def(ir).attrs.iter().zip(op.slots(ir)) {
        let Some(attr) =
            slot.or_else(|| default(ir, field.name, 0).filter(|_| field.name == "version")).or(field.default(ir))
        else {
            continue;
        };
        match attr.data(ir) {
            AttrData::Unit => fields.push((field.name, Attr::TRUE)),
            AttrData::Dialect { params, .. } if attr.is::<ChannelHandle>(ir) => {
                fields.extend(["channel_id", "channel_type"].into_iter().zip(params.iter().flatten().copied()));
            }
            AttrData::Dialect { params, .. } if attr.is::<ConvDimensions>(ir) => {
                for (names, dims) in CONVOLUTION.iter().zip(params.iter().filter_map(|&dims| dims?.get::<I64Array>(ir)))
                {
                    let values = [I64::make(ir, dims[0]), I64::make(ir, dims[1]), list(ir, Type::I64, &dims[2..])];
                    fields.extend(names.iter().copied().zip(values));
                }
            }
            AttrData::Dialect { def, params } if structure(field.name) == Some(def) => {
                fields.extend(def.params.iter().zip(params).filter_map(|(param, &value)| Some((param.name, value?))));
            }
            _ if field.name == "api_version" => {
                let version = attr.as_i64(ir).and_then(ApiVersionV1::from_value);
                fields.extend(version.map(|version| (field.name, ApiVersionV1::make(ir, version))));
                if attr.get::<ApiVersion>(ir) == Some(ApiVersion::TypedFfi) && op.attr(ir, "backend_config").is_none() {
                    fields.push(("backend_config", Attr::dict(ir, [])));
                }
            }
            _ => fields.push((field.name, attr)),
        }
    }
    fields
}

/// The attribute of this name whose parameters are fields of their own.
fn structure(name: &str) -> Option<&'static AttrDef> {
    Some(match name {
        "dimension_numbers" => GatherDimensions::def(),
        "scatter_dimension_numbers" => ScatterDimensions::def(),
        "dot_dimension_numbers" => DotDimensions::def(),
        "algorithm" => DotAlgorithm::def(),
        _ => return None,
    })
}

/// `value` as the kind of attribute that `field` is, where VHLO has one spelling for several kinds.
pub fn fitted(cx: &Context, field: &AttrField, value: Attr) -> Attr {
    let symbol = |attr: Attr| attr.as_name(cx).map(|name| Attr::symbol_ref(cx, name));
    let spellings = || {
        let list = items(cx, value);
        [
            list.as_ref().map(|list| I64Array::make(cx, list)),
            list.as_ref()
                .filter(|list| list.iter().all(|item| [0, 1].contains(item)))
                .map(|list| BoolArray::make(cx, list)),
            symbol(value),
            value
                .as_array(cx)
                .and_then(|names| names.iter().map(|&name| symbol(name)).collect())
                .map(|all: Vec<_>| Attr::array(cx, all)),
            (value == Attr::TRUE).then_some(Attr::UNIT),
            value.get::<I64>(cx).filter(|&number| i32::try_from(number).is_ok()).map(|number| I32::make(cx, number)),
        ]
    };
    let accepts = |attr: &Attr| (field.codec.accepts)(cx, *attr);
    Some(value).filter(accepts).or_else(|| spellings().into_iter().flatten().find(accepts)).unwrap_or(value)
}

fn convolution(cx: &Context, fields: &Fields) -> Option<Attr> {
    let dims = |[first, second, spatial]: [&str; 3]| {
        let start = [find(fields, first)?.as_i64(cx)?, find(fields, second)?.as_i64(cx)?];
        Some([&start[..], &items(cx, find(fields, spatial)?)?].concat())
    };
    Some(*ConvDimensions::new(cx, &dims(CONVOLUTION[0])?, &dims(CONVOLUTION[1])?, &dims(CONVOLUTION[2])?))
}

/// The attribute that the fields give an op, unless it is to be left out.
pub fn gather(cx: &Context, fields: &Fields, field: &AttrField) -> Result<Option<Attr>> {
    let is_optional = !matches!(field.presence, Presence::Required);
    let says_nothing = |name| find(fields, name).is_none_or(|value| is_default(cx, name, value));
    let attr = match field.name {
        "channel_handle" if is_optional && says_nothing("channel_id") => None,
        "channel_handle" => {
            let kind = find(fields, "channel_type").unwrap_or(I64::make(cx, 0));
            Some(ChannelHandle::def().instance(cx, &[find(fields, "channel_id"), Some(kind)]))
        }
        "dimension_numbers" if find(fields, CONVOLUTION[0][0]).is_some() => convolution(cx, fields),
        name if let Some(def) = structure(name) => {
            let param = |param: &AttrField| Some(fitted(cx, param, find(fields, param.name)?));
            let is_absent = is_optional && def.params.iter().all(|param| says_nothing(param.name));
            (!is_absent).then(|| def.instance(cx, &def.params.iter().map(param).collect::<Vec<_>>()))
        }
        // The layouts come together or not at all.
        "operand_layouts" | "result_layouts" => {
            find(fields, field.name).filter(|_| !says_nothing("operand_layouts") || !says_nothing("result_layouts"))
        }
        "infeed_config" | "outfeed_config" => find(fields, field.name),
        name if is_optional && says_nothing(name) => None,
        name => find(fields, name)
            .map(|value| fitted(cx, field, value))
            .filter(|&value| field.is_significant(cx, Some(value))),
    };
    attr.map(|attr| checked(cx, attr)).transpose()
}
