//! Building a `linalg.generic` from accesses that fusion has composed.

use terrace_dialects::linalg::{self, IteratorType, Structured};
use terrace_dialects::mixed::{Mixed, Slice};
use terrace_dialects::tensor;
use terrace_ir::prelude::*;

/// Subscripts, as expressions of the loops of the op that is being built.
pub type Subscripts = Vec<AffineExpr>;

/// An element of a tensor.
pub type Access = (Value, Subscripts);

/// The loops of that op. It has none of size one.
#[derive(Default)]
pub struct Loops {
    sizes: Vec<i64>,
    iterators: Vec<IteratorType>,
    /// For each loop, a tensor and its dimension of that size.
    measures: Vec<(Value, usize)>,
    /// Whether an input may be longer than a loop that alone runs along it.
    has_windows: bool,
    /// What stands for each loop of the op that these were taken from.
    pub originals: Subscripts,
}

impl Loops {
    pub fn of(ir: &Body, op: &Structured) -> Self {
        let count = op.iterators.len() as u32;
        let is_window =
            |subscript: &AffineExpr| subscript.as_dim().is_none() && (0..count).any(|dim| subscript.uses_dim(dim));
        let measure = |dim: u32| {
            let along = |(operand, map): (Value, &AffineMap)| {
                Some((operand, map.results.iter().position(|at| at.as_dim() == Some(dim))?))
            };
            op.operands().find_map(along).expect("a verified loop has its size from an operand")
        };
        let measures: Vec<_> = (0..count).map(measure).collect();
        let has_windows = op.maps.iter().flat_map(|map| &map.results).any(is_window);
        Self {
            sizes: op.loop_sizes(ir),
            iterators: op.iterators.to_vec(),
            measures,
            has_windows,
            originals: Vec::new(),
        }
        .only(|_, _| true)
    }

    pub fn count(&self) -> u32 {
        self.sizes.len() as u32
    }

    pub fn size(&self, dim: u32) -> i64 {
        self.sizes[dim as usize]
    }

    pub fn parallel(&self) -> impl Iterator<Item = u32> {
        (0..self.count()).filter(|&dim| self.iterators[dim as usize] == IteratorType::Parallel)
    }

    /// The loops for which `keeps(number, is a reduction)` holds.
    pub fn only(&self, keeps: impl Fn(u32, bool) -> bool) -> Self {
        let mut loops = Self { has_windows: self.has_windows, ..Self::default() };
        for (dim, (&size, &iterator)) in self.sizes.iter().zip(&self.iterators).enumerate() {
            let stays = size != 1 && keeps(dim as u32, iterator == IteratorType::Reduction);
            loops.originals.push(if stays { AffineExpr::Dim(loops.count()) } else { 0.into() });
            if stays {
                loops.sizes.push(size);
                loops.iterators.push(iterator);
                loops.measures.push(self.measures[dim]);
            }
        }
        loops
    }

    pub fn iterations(&self) -> f64 {
        super::typical_count(&self.sizes)
    }

    fn bound(&self, b: &mut Builder, dim: u32) -> Mixed {
        match (self.sizes[dim as usize], self.measures[dim as usize]) {
            (DYNAMIC, (tensor, dim)) => tensor::traced_size(b, tensor, dim),
            (size, _) => size.into(),
        }
    }

    /// `body` is given an element of each input and then of each output.
    pub fn build(
        &self,
        b: &mut Builder,
        inputs: &[Access],
        outputs: &[Access],
        body: impl FnOnce(&mut Builder, &[Value]) -> Values,
    ) -> Values {
        let mut operands: Vec<_> = inputs
            .iter()
            .map(|(input, subscripts)| (self.trimmed(b, *input, subscripts), subscripts.clone()))
            .collect();
        let is_sized =
            |dim: &u32| inputs.iter().chain(outputs).any(|(_, subscripts)| subscripts.contains(&AffineExpr::Dim(*dim)));
        let unsized_loops: Vec<u32> = (0..self.sizes.len() as u32).filter(|dim| !is_sized(dim)).collect();
        if !unsized_loops.is_empty() {
            // A loop takes its size from an operand, and fusion can take away the one that it had.
            let sizes: Vec<Mixed> = unsized_loops.iter().map(|&dim| self.bound(b, dim)).collect();
            operands.push((
                tensor::empty_of(b, &sizes, Type::I8),
                unsized_loops.into_iter().map(AffineExpr::Dim).collect(),
            ));
        }
        let input_count = operands.len();
        operands.extend_from_slice(outputs);
        let (values, maps): (Vec<_>, Vec<_>) = operands
            .into_iter()
            .map(|(value, subscripts)| (value, AffineMap::new(self.sizes.len() as u32, 0, subscripts)))
            .unzip();
        let body = |b: &mut Builder, elements: &[Value]| {
            body(b, &[&elements[..inputs.len()], &elements[input_count..]].concat())
        };
        linalg::build_generic(b, &values[..input_count], &values[input_count..], &maps, &self.iterators, body)
            .results(b)
    }

    /// A dimension that a loop alone runs along must have that loop's size.
    fn trimmed(&self, b: &mut Builder, input: Value, subscripts: &Subscripts) -> Value {
        let may_differ =
            |(subscript, &size): (&AffineExpr, &i64)| match subscript.as_dim().map(|dim| self.sizes[dim as usize]) {
                Some(needed) if needed == DYNAMIC || size == DYNAMIC => self.has_windows,
                needed => needed.is_some_and(|needed| needed != size),
            };
        if !subscripts.iter().zip(input.ty(b).shape(b.cx)).any(may_differ) {
            return input;
        }
        let whole = tensor::traced_sizes(b, input);
        let needed: Vec<Mixed> = subscripts
            .iter()
            .zip(&whole)
            .map(|(subscript, &size)| subscript.as_dim().map_or(size, |dim| self.bound(b, dim)))
            .collect();
        if needed.iter().zip(whole).all(|(needed, size)| needed.is_same(b, size)) {
            input
        } else {
            tensor::slice(b, input, &Slice::at_origin(needed))
        }
    }

    /// Copies the body of `op`, whose loops are at `position`, for the given elements of its operands.
    pub fn copy_body(&self, b: &mut Builder, op: &Structured, position: &Subscripts, elements: &[Value]) -> Values {
        let mut mapping = Mapping::new(&op.body.arguments(b), elements);
        for inner in op.body.ops_without_terminator(b) {
            match inner.cast::<linalg::Index>(b) {
                Some(index) => {
                    let subscript = &position[index.dim(b) as usize];
                    mapping.insert(inner.result(b, 0), self.evaluate(b, subscript));
                }
                None => _ = b.copy(inner, &mut mapping),
            }
        }
        op.body.last_op(b).map(|end| mapping.apply_all(end.operands(b))).unwrap_or_default()
    }

    fn evaluate(&self, b: &mut Builder, subscript: &AffineExpr) -> Value {
        let form = subscript.linear_form(self.sizes.len() as u32, 0).expect("only linear maps are fused");
        let terms = (0..).zip(form.dims).filter(|term| term.1 != 0);
        let sum = terms.fold(Mixed::from(form.constant), |sum, (dim, factor)| {
            let term = Mixed::from(linalg::index(b, dim)).times(b, factor);
            term.plus(b, sum)
        });
        sum.to_value(b)
    }
}

/// The elements of `values` that their maps give for loops at `position`.
pub fn accesses(values: &[Value], maps: &[AffineMap], position: &[AffineExpr]) -> Vec<Access> {
    let subscripts = |map: &AffineMap| map.results.iter().map(|result| result.substitute(position, &[])).collect();
    values.iter().copied().zip(maps.iter().map(subscripts)).collect()
}

/// Where loops of the given sizes are when `map` gives `subscripts`, if it visits each element once.
pub fn position_of(map: &AffineMap, sizes: &[i64], subscripts: &[AffineExpr]) -> Option<Subscripts> {
    let place = |(dim, &size): (u32, &i64)| match map.results.iter().position(|result| result.as_dim() == Some(dim)) {
        _ if size == 1 => Some(0.into()),
        found => Some(subscripts[found?].clone()),
    };
    (0..).zip(sizes).map(place).collect::<Option<_>>().filter(|_| map.picks_distinct_dims())
}
