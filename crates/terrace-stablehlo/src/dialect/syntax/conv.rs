//! A convolution's layouts, `[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]`, and its window.

use crate::dialect::verify::window::padding_pairs;
use crate::dialect::{ConvDimensions, Convolution};
use terrace_ir::prelude::*;

/// The letters for the two dimensions of each layout that are not spatial.
const LETTERS: [[&str; 2]; 3] = [["b", "f"], ["i", "o"], ["b", "f"]];

pub const DIMENSIONS: Directive = Directive {
    parse: |p, d, fields| parse_layouts(p).map(|layouts| d.set(fields[0], *layouts)),
    print: |op, p, _| print_layouts(Convolution::wrap(op).dimension_numbers(p.ir), p),
};

pub fn parse_attr(p: &mut Parser) -> Result<ConvDimensions> {
    p.between("<", ">", |p| if p.eat("raw") { parse_raw(p) } else { parse_layouts(p) })
}

pub fn print_attr(layouts: ConvDimensions, p: &mut Printer) {
    let lists = [layouts.input(p.ir), layouts.kernel(p.ir), layouts.output(p.ir)];
    if lists.iter().all(|list| (0..list.len() as i64).all(|position| list.contains(&position))) {
        return p.list("<", ">", [layouts], |p, layouts| print_layouts(layouts, p));
    }
    p.list("<raw ", ">", lists.into_iter().zip(RAW_KEYS.chunks(3)), |p, (list, keys)| {
        write!(p, "{} = {}, {} = {}, {} = {:?}", keys[0], list[0], keys[1], list[1], keys[2], &list[2..]);
    });
}

/// The keys of the raw form: for each layout, those of its two letters and of its spatial dimensions.
const RAW_KEYS: [&str; 9] = [
    "input_batch_dimension",
    "input_feature_dimension",
    "input_spatial_dimensions",
    "kernel_input_feature_dimension",
    "kernel_output_feature_dimension",
    "kernel_spatial_dimensions",
    "output_batch_dimension",
    "output_feature_dimension",
    "output_spatial_dimensions",
];

/// `input_batch_dimension = 0, input_spatial_dimensions = [1, 2], …`.
fn parse_raw(p: &mut Parser) -> Result<ConvDimensions> {
    let mut parts: [Vec<i64>; 9] = std::array::from_fn(|key| if key % 3 == 2 { Vec::new() } else { vec![0] });
    while let Some(key) = RAW_KEYS.iter().position(|key| p.eat(key)) {
        p.expect("=")?;
        parts[key] = if key % 3 == 2 { p.list("[", "]", Parser::integer)? } else { vec![p.integer()?] };
        p.eat(",");
    }
    Ok(ConvDimensions::new(p.cx, &parts[..3].concat(), &parts[3..6].concat(), &parts[6..].concat()))
}

fn parse_layouts(p: &mut Parser) -> Result<ConvDimensions> {
    let input = parse_layout(p, LETTERS[0])?;
    p.expect("x")?;
    let kernel = parse_layout(p, LETTERS[1])?;
    p.expect("->")?;
    Ok(ConvDimensions::new(p.cx, &input, &kernel, &parse_layout(p, LETTERS[2])?))
}

fn parse_layout(p: &mut Parser, letters: [&str; 2]) -> Result<Vec<i64>> {
    let loc = p.here();
    let roles = p.list("[", "]", |p| match letters.iter().position(|letter| p.eat(letter)) {
        Some(role) => Ok(role as i64),
        None => Ok(p.integer().ok().filter(|&number| number >= 0).map_or(-1, |number| number.saturating_add(2))),
    })?;
    let position = |role| roles.iter().position(|&other| other == role).map(|position| position as i64);
    let positions = (0..roles.len().max(2) as i64).map(position).collect::<Option<_>>();
    positions.ok_or_else(|| {
        error!("a layout has '{}', '{}' and the numbers from 0 up, once each", letters[0], letters[1]).at(loc)
    })
}

fn print_layouts(layouts: ConvDimensions, p: &mut Printer) {
    let lists = [layouts.input(p.ir), layouts.kernel(p.ir), layouts.output(p.ir)];
    for ((positions, letters), open) in lists.into_iter().zip(LETTERS).zip(["[", "x[", "->["]) {
        let role_at = |position| positions.iter().position(|&other| other == position).unwrap_or(0);
        p.list(open, "]", (0..positions.len() as i64).map(role_at), |p, role| match letters.get(role) {
            Some(letter) => p.text(letter),
            None => p.integer(role as i64 - 2),
        });
    }
}

const WINDOW_KEYS: [&str; 5] = ["stride", "pad", "lhs_dilate", "rhs_dilate", "reverse"];

/// `{stride = [2, 2], pad = [[0, 1], [0, 1]], …}`, for the fields in the order of [`WINDOW_KEYS`].
pub const WINDOW: Directive = Directive {
    parse: |p, d, fields| {
        let entry = |p: &mut Parser| {
            let loc = p.here();
            let key =
                WINDOW_KEYS.iter().position(|key| p.eat(key)).ok_or_else(|| p.expected(&WINDOW_KEYS.join(", or ")))?;
            if d.get(fields[key]).is_some() {
                return Err(error!("a window is given its '{}' twice", WINDOW_KEYS[key]).at(loc));
            }
            p.expect("=")?;
            if fields[key] != Convolution::PADDING {
                return p.field(d, fields[key]);
            }
            let (loc, pairs) = (p.here(), p.list("[", "]", |p| p.list("[", "]", Parser::integer))?);
            if pairs.iter().any(|pair| pair.len() != 2) {
                return Err(error!("padding is a pair of numbers for each dimension").at(loc));
            }
            let ty = Type::tensor(p.cx, &[pairs.len() as i64, 2], Type::I64);
            d.set(
                fields[key],
                Attr::dense_ints(p.cx, ty, pairs.into_iter().flatten().map(|amount| Int::new(64, amount))),
            );
            Ok(())
        };
        p.list("{", "}", entry).map(drop)
    },
    print: |op, p, fields| {
        let ir = p.ir;
        let present = WINDOW_KEYS.iter().zip(fields).filter_map(|(key, &field)| Some((key, field, op.get(ir, field)?)));
        p.list("{", "}", present, |p, (key, field, attr)| {
            write!(p, "{key} = ");
            match padding_pairs(ir, attr) {
                Some(pairs) => write!(p, "{pairs:?}"),
                None => p.field(op, field),
            }
        });
    },
};
