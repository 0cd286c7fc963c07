use super::formula::Formula;
use super::payload::Payload;
use super::structured::element_of;
use super::{Contract, Elementwise, ElementwiseKind, Generic, IteratorType, Map, Reduce, TypeFn, Yield, outputs};
use terrace_ir::dialect::Arity;
use terrace_ir::prelude::*;

pub const MEMOIZED_MAPS: &str = "linalg.memoized_indexing_maps";

const GROUPS: [(&str, Field); 2] = [("ins", Generic::INPUTS), ("outs", Generic::OUTPUTS)];

/// `ins(%a, %b : A, B) outs(%c : C)`, where an empty group is left out.
pub const INS_AND_OUTS: Directive =
    Directive { parse: |p, d, _| parse_operands(p, d).map(drop), print: |op, p, _| print_operands(op, p, "") };

/// Returns the types of the operands.
fn parse_operands(p: &mut Parser, d: &mut Draft) -> Result<Types> {
    for (keyword, field) in GROUPS {
        if p.eat(keyword) {
            p.between("(", ")", |p| {
                d.operands(field, p.operands()?);
                d.types(field, p.after(":", Parser::types)?.unwrap_or_default());
                Ok(())
            })?;
        }
        let is_one = d.def().value_field(field).arity == Arity::One;
        ensure!(!is_one || d.operand_count(field) == 1, "needs exactly one value in its '{keyword}'");
    }
    Ok(GROUPS.iter().flat_map(|&(_, field)| d.types_of(field)).collect())
}

fn print_operands(op: Op, p: &mut Printer, mut space: &str) {
    for (keyword, values) in GROUPS.map(|(keyword, field)| (keyword, op.group(p.ir, field))) {
        if !values.is_empty() {
            write!(p, "{}{keyword}(", std::mem::replace(&mut space, " "));
            p.values(&values);
            p.text(" : ");
            p.types_of(&values);
            p.text(")");
        }
    }
}

pub fn names(op: Op, ir: &Body) -> Vec<(Value, String)> {
    let (inputs, is_generic) = (op.group_range(ir, Generic::INPUTS).len(), op.is::<Generic>(ir));
    let (output, result) =
        (if is_generic { "out" } else { "init" }, if op.is::<Map>(ir) { "mapped" } else { "reduced" });
    let arguments = op.region(ir, 0).arguments(ir).into_iter().enumerate();
    let arguments = arguments.map(|(index, argument)| (argument, if index < inputs { "in" } else { output }));
    let result = op.results(ir).first().filter(|_| !is_generic).map(|&value| (value, result));
    arguments.chain(result).map(|(value, name)| (value, name.into())).collect()
}

pub fn parse_generic(p: &mut Parser, d: &mut Draft) -> Result<()> {
    let (cx, traits) = (p.cx, p.attr()?);
    let entries = traits.as_dict(cx).ok_or_else(|| error!("must begin with a dictionary of its maps and iterators"))?;
    d.add_attrs(cx, entries.iter().copied());
    let iterators = d.get(Generic::ITERATOR_TYPES).and_then(|list| list.as_array(cx));
    let iterators = iterators.ok_or_else(|| error!("needs an array of 'iterator_types'"))?.iter().map(|&item| {
        let kind = item.as_str(cx).and_then(IteratorType::from_keyword).or_else(|| item.get::<IteratorType>(cx));
        kind.ok_or_else(|| error!("needs each iterator to be \"parallel\" or \"reduction\", not {}", item.show(cx)))
    });
    d.set_value::<ArrayOf<IteratorType>>(cx, Generic::ITERATOR_TYPES, iterators.collect::<Result<_>>()?);
    p.attr_dict(d)?;
    parse_operands(p, d)?;
    if p.eat("attrs") {
        p.expect("=")?;
        p.attr_dict(d)?;
    }
    p.region(d, Generic::REGION, &[])?;
    d.types(Generic::RESULT_TENSORS, p.arrow_types()?);
    Ok(())
}

pub fn print_generic(op: Generic, p: &mut Printer) {
    let ir = p.ir;
    let iterators = Attr::array(ir, op.iterator_types(ir).iter().map(|kind| Attr::string(ir, &kind.to_string())));
    let mut traits: Vec<_> = op.inherent_attrs(ir).filter(|(name, _)| *name != "operandSegmentSizes").collect();
    traits.iter_mut().filter(|(name, _)| *name == "iterator_types").for_each(|entry| entry.1 = iterators);
    traits.sort_by_key(|entry| entry.0);
    p.text(" ");
    p.dict(traits);
    print_operands(*op, p, " ");
    if !op.discardable_attrs(ir).is_empty() {
        p.text(" attrs = ");
        p.optional_dict(op.discardable_dict(ir));
    }
    p.text(" ");
    p.region(op.region(ir), RegionStyle::FULL);
    p.arrow_types(&op.result_types(ir));
}

fn field_named(def: &OpDef, name: &str) -> Option<Field> {
    def.slot_named(name).map(|slot| Field::Attr(slot as u8))
}

/// A named op's text leaves out its body. That is wrong once a conversion has lowered the body, or for elements on which the
/// name means nothing.
pub fn implies_body(op: Op, ir: &Body) -> bool {
    let is_own = |inner: Op| ["arith", "complex", "linalg", "math", ""].contains(&inner.def(ir).dialect.name);
    let chosen = || op.attr(ir, "kind")?.get::<ElementwiseKind>(ir).map(Payload::Apply);
    let cast = op.attr(ir, "cast").and_then(|cast| cast.get::<TypeFn>(ir)).unwrap_or(TypeFn::CastSigned);
    let payload = Formula::of(op.def(ir)).payload.or_else(chosen);
    op.region(ir, 0).ops(ir).all(is_own)
        && payload.is_some_and(|payload| payload.takes(ir, &op.operand_types(ir), cast))
}

pub fn parse_named(p: &mut Parser, d: &mut Draft) -> Result<()> {
    let (cx, def) = (p.cx, d.def());
    let [kind, maps, cast] = ["kind", "indexing_maps", "cast"].map(|name| field_named(def, name));
    if let Some(kind) = kind {
        ["kind", "="].into_iter().try_for_each(|token| p.expect(token))?;
        d.set(kind, p.attr()?);
    }
    if let Some(maps) = maps.filter(|_| p.eat("indexing_maps")) {
        p.expect("=")?;
        p.field(d, maps)?;
    }
    d.add_attrs(cx, p.after("<", |p| p.dict().and_then(|attrs| p.expect(">").map(|()| attrs)))?.unwrap_or_default());
    p.attr_dict(d)?;
    let types = parse_operands(p, d)?;
    p.attr_dict(d)?;
    d.types(Generic::RESULT_TENSORS, p.arrow_types()?);
    let formula = Formula::of(def);
    if let Some(maps) = maps.filter(|&maps| d.get(maps).is_none()) {
        d.set(maps, formula.default_maps(cx, &types));
    }
    let chosen = kind.and_then(|kind| d.get(kind)?.get::<ElementwiseKind>(cx)).map(Payload::Apply);
    let payload =
        formula.payload.or(chosen).ok_or_else(|| error!("needs a 'kind' such as #linalg.elementwise_kind<add>"))?;
    payload.check_counts(d.operand_count(Generic::INPUTS), d.operand_count(Generic::OUTPUTS))?;
    let cast = cast.and_then(|cast| d.get(cast)?.get::<TypeFn>(cx)).unwrap_or(TypeFn::CastSigned);
    d.region(Generic::REGION, payload.build(cx, p.ir(), d.loc(), &types, cast)?);
    Ok(())
}

pub fn print_named(op: Op, p: &mut Printer) {
    let (ir, def) = (p.ir, op.def(p.ir));
    if let Some(kind) = op.cast::<Elementwise>(ir).and_then(|op| op.get(ir, Elementwise::KIND)) {
        p.text(" kind=");
        p.attr(kind);
    }
    let maps = field_named(def, "indexing_maps").and_then(|maps| op.get(ir, maps));
    if let Some(maps) = maps
        && (op.is::<Contract>(ir) || Formula::of(def).default_maps(ir, &op.operand_types(ir)) != Some(maps))
    {
        p.text(" indexing_maps = ");
        p.attr(maps);
    }
    let inherent = op.inherent_attrs(ir).filter(|(name, _)| ["cast", "dilations", "strides"].contains(name));
    let others = op.discardable_attrs(ir).iter().map(|&(name, attr)| (name.text(ir), attr));
    let mut attrs: Vec<(&str, Attr)> = others.filter(|(name, _)| *name != MEMOIZED_MAPS).collect();
    inherent.for_each(|entry| attrs.push(entry));
    attrs.sort_by_key(|entry| entry.0);
    if !attrs.is_empty() {
        p.text(" ");
        p.dict(attrs);
    }
    print_operands(op, p, " ");
    p.arrow_types(&op.result_types(ir));
}

/// The operands, the dimensions if the op lists any, and the attributes. The results follow from the outputs.
fn parse_head(p: &mut Parser, d: &mut Draft) -> Result<Types> {
    p.attr_dict(d)?;
    let types = parse_operands(p, d)?;
    let results: Types = d.types_of(Generic::OUTPUTS).iter().copied().filter(|ty| ty.is_tensor(p.cx)).collect();
    d.types(Generic::RESULT_TENSORS, results);
    if let Some(list) = d.def().attrs.first() {
        [list.name, "="].into_iter().try_for_each(|token| p.expect(token))?;
        p.field(d, Reduce::DIMENSIONS)?;
    }
    p.attr_dict(d).map(|()| types)
}

pub fn print_moving(op: Op, p: &mut Printer) {
    print_operands(op, p, " ");
    if let Some(list) = op.def(p.ir).attrs.first() {
        write!(p, " {} = ", list.name);
        p.field(op, Reduce::DIMENSIONS);
        p.text(" ");
    }
    p.optional_dict(op.discardable_dict(p.ir));
}

pub fn parse_moving(p: &mut Parser, d: &mut Draft) -> Result<()> {
    let (cx, types) = (p.cx, parse_head(p, d)?);
    d.region(Generic::REGION, Payload::Move.build(cx, p.ir(), d.loc(), &types, TypeFn::CastSigned)?);
    Ok(())
}

/// What the one op of a short form takes: the inputs of a `map`, or the output and then the input of a `reduce`.
fn short_operands(def: &OpDef, arguments: &[Value]) -> Values {
    let Some((output, inputs)) = arguments.split_last() else { return Values::new() };
    (def == Reduce::def()).then_some(output).into_iter().chain(inputs).copied().collect()
}

/// The op of a body that `{ name }` can stand for.
fn short_form(op: Op, ir: &Body) -> Option<Op> {
    let body = op.region(ir, 0).entry(ir);
    let (only, end) = (body.first_op(ir)?, body.last_op(ir)?);
    let is_plain = only.next(ir) == Some(end)
        && only.is_registered(ir)
        && only.regions(ir).is_empty()
        && outputs(ir, op).len() == 1
        && !only.operands(ir).is_empty()
        && only.operands(ir) == &short_operands(op.def(ir), &body.arguments(ir))[..]
        && end.operands(ir) == &only.results(ir)[..];
    is_plain.then_some(only)
}

pub fn parse_with_combiner(p: &mut Parser, d: &mut Draft) -> Result<()> {
    let short = p.after("{", |p| {
        let mut state = OpState::new(p.op_name()?, d.loc());
        state.add_attrs(p.cx, p.optional_dict()?);
        p.expect("}").map(|()| state)
    })?;
    let (cx, types) = (p.cx, parse_head(p, d)?);
    let Some(mut state) = short else {
        let arguments = p.list("(", ")", Parser::argument)?;
        return p.region(d, Generic::REGION, &arguments).map(drop);
    };
    ensure!(!state.def.has(Traits::OwnsBody), "cannot apply '{}' to elements", state.def.name);
    let (ir, elements) = (p.ir(), types.iter().map(|&ty| element_of(cx, ty)).collect::<Types>());
    let region = Region::create(ir);
    let body = region.add_block(ir, &elements, d.loc());
    state.operands = short_operands(d.def(), &body.arguments(ir));
    state.result_types.extend(elements.last().copied());
    let mut b = Builder::new(cx, ir, Point::End(body), d.loc());
    let results = b.create(state).results(&b);
    Yield::build(&mut b, &results);
    d.region(Generic::REGION, region);
    Ok(())
}

pub fn print_with_combiner(op: Op, p: &mut Printer) {
    let (ir, short) = (p.ir, short_form(op, p.ir));
    if let Some(only) = short {
        let fields = (0..).map(Field::Attr).zip(only.def(ir).attrs);
        let idle = fields.filter(|(field, declared)| {
            declared.name == "fastmath" && !declared.is_significant(ir, only.get(ir, *field))
        });
        write!(p, " {{ {}", only.name(ir));
        p.attr_dict(only, &idle.map(|(field, _)| field).collect::<Vec<_>>());
        p.text(" }");
    }
    print_moving(op, p);
    if short.is_none() {
        p.indented(|p| {
            p.newline();
            p.list("(", ") ", op.region(ir, 0).arguments(ir), |p, argument| p.argument(argument, None));
            p.region(op.region(ir, 0), RegionStyle::NO_ARGUMENTS);
        });
    }
}
