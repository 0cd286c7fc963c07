//! The inline form of an array: `2x2xf32=1,2,3,4`.

use std::fmt;
use std::str::FromStr;

use crate::ElementType::{self, *};
use crate::element::Number;
use crate::half_floats::{bf16_from_f64, f16_from_f64};
use crate::{Array, ArrayError};

/// Values are separated by commas or spaces, and brackets are ignored. A single value fills the array. A complex number
/// is two values.
impl FromStr for Array {
    type Err = ArrayError;

    fn from_str(text: &str) -> Result<Self, ArrayError> {
        let (array_type, values) = text
            .split_once('=')
            .ok_or_else(|| ArrayError("expected a type, `=` and values, as in `2x2xf32=1,2,3,4`".to_owned()))?;
        let (element, shape) = parse_type(array_type.trim())?;
        let component = element.component();
        let mut bytes = Vec::new();
        for value in values.split(|c: char| c.is_whitespace() || ",[]()".contains(c)).filter(|value| !value.is_empty())
        {
            bytes.extend(&encode(component, value)?.to_le_bytes()[..component.size()]);
        }
        let expected = super::byte_count(element, &shape)?;
        if bytes.len() != expected && bytes.len() != element.size() {
            let (expected, given) = (expected / component.size(), bytes.len() / component.size());
            let noun = if expected == 1 { "value" } else { "values" };
            return Err(ArrayError(format!("`{array_type}` takes {expected} {noun}, but got {given}")));
        }
        let mut array = Self::zeroed(element, &shape)?;
        let pattern = bytes.repeat(4096usize.div_ceil(bytes.len().max(1)));
        array.bytes_mut().chunks_mut(pattern.len().max(1)).for_each(|run| run.copy_from_slice(&pattern[..run.len()]));
        Ok(array)
    }
}

fn parse_type(mut text: &str) -> Result<(ElementType, Vec<usize>), ArrayError> {
    let mut shape = Vec::new();
    while let Some((size, rest)) = text.split_once('x').filter(|_| !text.starts_with(char::is_alphabetic)) {
        shape.push(size.trim().parse().map_err(|_| ArrayError(format!("`{size}` is not a valid size")))?);
        text = rest.trim_start();
    }
    let element = ElementType::from_name(text).ok_or_else(|| {
        ArrayError(format!("`{text}` is not an element type such as i1, i32, ui8, bf16, f32 or complex<f32>"))
    })?;
    Ok((element, shape))
}

/// The bits of one value, of a type that is not complex.
fn encode(element: ElementType, text: &str) -> Result<u64, ArrayError> {
    let invalid = || ArrayError(format!("`{text}` is not a value of type {element}"));
    let read_back = |bits: u64| element.read(&bits.to_le_bytes()[..element.size()]);
    let float = || text.parse::<f64>().map_err(|_| invalid());
    let bits = match element {
        Bool => {
            return match text {
                "0" | "false" | "False" => Ok(0),
                "1" | "true" | "True" => Ok(1),
                _ => Err(invalid()),
            };
        }
        F16 => f16_from_f64(float()?).to_bits().into(),
        BF16 => bf16_from_f64(float()?).to_bits().into(),
        F32 => text.parse::<f32>().map_err(|_| invalid())?.to_bits().into(),
        F64 => float()?.to_bits(),
        _ => text.parse::<i128>().map_err(|_| invalid())? as u64,
    };
    let fits = match read_back(bits) {
        Number::Integer(stored) => text.parse() == Ok(stored),
        Number::Float(stored) => stored.is_finite() || !text.contains(|c: char| c.is_ascii_digit()),
    };
    if fits { Ok(bits) } else { Err(ArrayError(format!("{text} is out of range for {element}"))) }
}

impl fmt::Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.shape.iter().try_for_each(|size| write!(f, "{size}x"))?;
        write!(f, "{}=", self.element)?;
        let component = self.element.component();
        for (index, element) in self.bytes().chunks_exact(self.element.size()).enumerate() {
            f.write_str(if index == 0 { "" } else { "," })?;
            match element.split_at(component.size()) {
                (value, []) => f.write_str(&spell(component, value))?,
                (real, imaginary) => write!(f, "({},{})", spell(component, real), spell(component, imaginary))?,
            }
        }
        Ok(())
    }
}

/// The shortest text that reads back as the same value.
fn spell(element: ElementType, bytes: &[u8]) -> String {
    let value = match element.read(bytes) {
        Number::Integer(value) if element == Bool => return (value != 0).to_string(),
        Number::Integer(value) => return value.to_string(),
        Number::Float(value) if value.is_nan() => return "nan".to_owned(),
        Number::Float(value) => value,
    };
    let text = match element {
        F32 => format!("{:?}", value as f32),
        F16 | BF16 if value.fract() != 0.0 || value.abs() >= 1e5 => {
            let reads_back =
                |text: &String| encode(element, text).is_ok_and(|bits| bits.to_le_bytes().starts_with(bytes));
            let shortest = (0..5).map(|digits| format!("{value:.digits$e}")).find(reads_back);
            format!("{:?}", shortest.and_then(|text| text.parse().ok()).unwrap_or(value))
        }
        _ => format!("{value:?}"),
    };
    text.strip_suffix(".0").unwrap_or(&text).to_owned()
}
