//! Writing one program, from its results back to its arguments.

use super::types::*;
use super::{arithmetic, control, linalg, memory, stablehlo, tensors, tosa, vectors};
use crate::choices::Random;

/// A way to compute a value of a type. It declines before it has written anything.
pub type Rule = fn(&mut Program, &Type) -> Option<String>;

/// No rule is asked for a tensor of more elements.
const MOST_ELEMENTS: usize = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Scalars,
    Vectors,
    Tensors,
}

pub struct Argument {
    pub name: String,
    pub ty: String,
    pub input: String,
}

pub struct Program {
    pub random: Random,
    pub arguments: Vec<Argument>,
    pub lines: String,
    /// Whether this is the body of a linalg op, which keeps to arithmetic.
    pub is_kernel: bool,
    pub family: Family,
    /// What makes its names differ from those of the programs beside it.
    prefix: String,
    names: usize,
    visible: Vec<(Type, String)>,
    /// How many more rules may be applied, and how many deep.
    fuel: usize,
    depth: usize,
}

impl Program {
    pub fn new(seed: u64, family: Family) -> Self {
        Self {
            random: Random(seed),
            arguments: Vec::new(),
            lines: String::new(),
            is_kernel: false,
            family,
            prefix: format!("%p{seed}_"),
            names: 0,
            visible: Vec::new(),
            fuel: 0,
            depth: 5,
        }
    }

    /// Computes one more result, and returns it with its type.
    pub fn result(&mut self) -> (String, Type) {
        let r = &mut self.random;
        let (rank, is_large) = (r.below(5), r.one_in(12));
        let ty = match self.family {
            Family::Scalars => r.element().scalar(),
            Family::Vectors => r.element().vector(&r.shape(1 + rank % 2, 34)),
            Family::Tensors if is_large => F32.tensor(&[r.between(60, 260) as usize, r.between(60, 130) as usize]),
            Family::Tensors => r.usual_element().tensor(&r.shape(rank, 600)),
        };
        let ty = if ty.container == Container::Tensor && rank > 0 && r.one_in(30) { ty.with_size(0, 0) } else { ty };
        self.fuel = if self.family == Family::Tensors { 6 } else { 10 };
        let mut value = self.computed(&ty);
        let stored = if ty.element.is_usual() { ty.clone() } else { ty.of(Int(64)) };
        value = self.convert(&value, &ty, &stored, true);
        if ty.container != Container::Vector {
            return (value, stored);
        }
        let (tensor, origin) = (stored.element.tensor(&ty.shape), list(vec![self.index(0); ty.rank()]));
        let empty = self.empty(&tensor);
        (self.op(&tensor, format!("vector.transfer_write {value}, {empty}[{origin}] : {stored}, {tensor}")), tensor)
    }

    pub fn name(&mut self) -> String {
        self.names += 1;
        format!("{}{}", self.prefix, self.names)
    }

    pub fn line(&mut self, text: String) {
        self.lines += &(text + "\n");
    }

    /// Writes an op whose result no other rule may use.
    pub fn hidden(&mut self, text: String) -> String {
        let name = self.name();
        self.line(format!("{name} = {text}"));
        name
    }

    pub fn op(&mut self, ty: &Type, text: String) -> String {
        let name = self.hidden(text);
        self.show(ty, &name);
        name
    }

    /// Writes an op whose syntax is its operands and their one type.
    pub fn plain(&mut self, name: &str, operands: &[&str], ty: &Type) -> String {
        self.op(ty, format!("{name} {} : {ty}", list(operands)))
    }

    /// Writes an op in the generic form. `rest` is its regions and attributes.
    pub fn generic(&mut self, name: &str, operands: &[(String, Type)], rest: &str, ty: &Type) -> Option<String> {
        let (values, types) = (list(operands.iter().map(|it| &it.0)), list(operands.iter().map(|it| &it.1)));
        Some(self.op(ty, format!("\"{name}\"({values}) {rest} : ({types}) -> {ty}")))
    }

    /// Lets later rules use a value.
    pub fn show(&mut self, ty: &Type, name: &str) {
        self.visible.push((ty.clone(), name.into()));
    }

    /// The text of a region, whose ops `write` makes. It returns the terminator.
    pub fn region(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let (outer, visible) = (std::mem::take(&mut self.lines), self.visible.len());
        let terminator = write(self);
        self.visible.truncate(visible);
        format!("{{\n{}{terminator}\n}}", std::mem::replace(&mut self.lines, outer))
    }

    /// An earlier value, a new one, a constant or an argument.
    pub fn value(&mut self, ty: &Type) -> String {
        let earlier: Vec<_> = self.visible.iter().filter(|it| it.0 == *ty).map(|it| it.1.clone()).collect();
        let is_spent = self.fuel == 0 || self.depth == 0 || ty.count() > MOST_ELEMENTS;
        match self.random.below(if is_spent { 5 } else { 12 }) {
            0..3 if !earlier.is_empty() => self.random.pick(&earlier[earlier.len().saturating_sub(4)..]),
            0 | 3 => self.constant(ty),
            1 | 2 | 4 => self.unknown(ty),
            _ => self.computed(ty),
        }
    }

    pub fn typed(&mut self, ty: &Type) -> (String, Type) {
        (self.value(ty), ty.clone())
    }

    pub fn computed(&mut self, ty: &Type) -> String {
        let groups: &[&[Rule]] = match (ty.container, self.family) {
            _ if self.is_kernel => &[arithmetic::RULES],
            (Container::Scalar, Family::Scalars) => {
                &[arithmetic::RULES, arithmetic::RULES, arithmetic::RULES, control::RULES, memory::RULES]
            }
            (Container::Scalar, Family::Vectors) => &[arithmetic::RULES, vectors::TO_SCALAR],
            (Container::Scalar, Family::Tensors) => &[arithmetic::RULES, tensors::TO_SCALAR],
            (Container::Vector, _) => &[arithmetic::RULES, vectors::RULES, vectors::RULES, control::RULES],
            (Container::Tensor, _) if !ty.element.is_usual() => &[tensors::RULES, arithmetic::RULES],
            (Container::Tensor, _) => {
                &[tensors::RULES, linalg::RULES, stablehlo::RULES, stablehlo::RULES, tosa::RULES, control::RULES]
            }
        };
        let depth = self.depth;
        (self.fuel, self.depth) = (self.fuel.saturating_sub(1), depth.saturating_sub(1));
        let value = loop {
            let group = self.random.pick(groups);
            if let Some(value) = self.random.pick(group)(self, ty) {
                break value;
            }
        };
        self.depth = depth;
        value
    }

    /// A value whose sums and products round in no order.
    pub fn summand(&mut self, ty: &Type) -> (String, Type) {
        if !ty.element.is_float() {
            return self.typed(ty);
        }
        let bytes = ty.of(Int(8));
        let (byte, shift) = (self.value(&bytes), self.number(&bytes, 5));
        let small = self.plain("arith.shrsi", &[&byte, &shift], &bytes);
        (self.convert(&small, &bytes, ty, true), ty.clone())
    }

    fn spelled(&mut self, ty: &Type, text: String) -> String {
        let text = if ty.container == Container::Scalar { text } else { format!("dense<{text}>") };
        self.op(ty, format!("arith.constant {text} : {ty}"))
    }

    pub fn number(&mut self, ty: &Type, value: i64) -> String {
        self.spelled(ty, format!("{value}{}", if ty.element.is_float() { ".0" } else { "" }))
    }

    pub fn index(&mut self, value: usize) -> String {
        self.number(&Index.scalar(), value as i64)
    }

    pub fn empty(&mut self, ty: &Type) -> String {
        self.hidden(format!("tensor.empty() : {ty}"))
    }

    pub fn constant(&mut self, ty: &Type) -> String {
        fn nested(r: &mut Random, shape: &[usize], element: Element) -> String {
            let Some((&size, rest)) = shape.split_first() else { return r.literal(element) };
            format!("[{}]", list((0..size).map(|_| nested(r, rest, element))))
        }
        let is_splat = !(1..200).contains(&ty.count()) || self.random.one_in(2);
        let text = nested(&mut self.random, if is_splat { &[] } else { &ty.shape }, ty.element);
        self.spelled(ty, text)
    }

    pub fn argument(&mut self, ty: String, input: String) -> String {
        let name = self.name();
        self.arguments.push(Argument { name: name.clone(), ty, input });
        name
    }

    pub fn input(&mut self, ty: &Type) -> String {
        let numbers: Vec<String> = (0..ty.count().max(1)).map(|_| self.random.input(ty.element)).collect();
        format!("{}={}", ty.contents(), numbers.join(","))
    }

    /// A value that only the run knows.
    fn unknown(&mut self, ty: &Type) -> String {
        if !ty.element.is_usual() {
            let wide = self.unknown(&ty.of(Int(64)));
            return self.convert(&wide, &ty.of(Int(64)), ty, true);
        }
        if ty.container == Container::Vector {
            return vectors::read(self, ty, |p, tensor| p.unknown(tensor));
        }
        let input = self.input(ty);
        let name = self.argument(ty.to_string(), input);
        self.show(ty, &name);
        name
    }

    /// An index in a range, which is a valid symbol of affine ops.
    pub fn index_between(&mut self, least: i64, most: i64) -> String {
        let value = self.random.between(least, most);
        match self.random.one_in(2) {
            true => self.number(&Index.scalar(), value),
            false => self.argument("index".into(), format!("i64={value}")),
        }
    }
}
