//! The text of the ops.

use super::constants::index_elements;
use super::*;

/// The attribute that a keyword stands for, in the fields that an op's dictionary spells as a bare keyword.
pub fn enum_case(cx: &Context, field: &str, keyword: &str) -> Option<Attr> {
    Some(match field {
        "nan_mode" => NanMode::make(cx, NanMode::from_keyword(keyword)?),
        "mode" => ResizeMode::make(cx, ResizeMode::from_keyword(keyword)?),
        "rounding_mode" => RoundingMode::make(cx, RoundingMode::from_keyword(keyword)?),
        "block_size" => BlockSize::make(cx, BlockSize::from_keyword(keyword)?),
        _ => return None,
    })
}

fn keyword_of(cx: &Context, attr: Attr) -> Option<String> {
    fn spell<K: for<'a> Kind<Value<'a> = K> + ToString>(cx: &Context, attr: Attr) -> Option<String> {
        Some(K::read(cx, attr)?.to_string())
    }
    [spell::<NanMode>, spell::<ResizeMode>, spell::<RoundingMode>, spell::<BlockSize>]
        .iter()
        .find_map(|spell| spell(cx, attr))
}

/// `operands {attributes} : (types) -> types`. The verifier counts the operands, since old files have fewer.
pub fn parse(p: &mut Parser, d: &mut Draft) -> Result<()> {
    d.operands(Field::Operand(0), p.operands()?);
    if p.at("{") {
        let mut seen = HashSet::default();
        let entries = p.list("{", "}", |p| {
            let (loc, name) = (p.here(), p.keyword_or_string()?);
            if name.is_empty() || !seen.insert(name.to_string()) {
                return Err(error!("an attribute needs a name of its own, which '{name}' is not").at(loc));
            }
            let value = p.after("=", |p| match p.peek_keyword().and_then(|word| enum_case(p.cx, &name, word)) {
                Some(case) => p.keyword().map(|_| case),
                None => p.attr(),
            });
            Ok((Name::new(p.cx, &name), value?.unwrap_or(Attr::UNIT)))
        })?;
        d.add_attrs(p.cx, entries);
    }
    p.expect(":")?;
    let (inputs, results) = p.signature()?;
    d.types(Field::Operand(0), inputs);
    d.types(Field::Result(0), results);
    (1..d.def().results.len()).for_each(|group| d.types(Field::Result(group as u8), []));
    Ok(())
}

pub fn print(op: Op, p: &mut Printer) {
    let ir = p.ir;
    p.text(" ");
    p.values(op.operands(ir));
    if op.inherent_attrs(ir).all(|(_, attr)| keyword_of(ir, attr).is_none()) {
        p.attr_dict(op, &[]);
    } else {
        let others = op.discardable_attrs(ir).iter().map(|&(name, attr)| (name.text(ir), attr));
        let is_implied = |&(name, _): &(&str, Attr)| name == "nan_mode" && !ignores_nan(ir, op);
        let mut entries: Vec<_> = others
            .chain(op.inherent_attrs(ir).filter(|entry| !is_implied(entry)).map(|(name, attr)| (name as &str, attr)))
            .collect();
        entries.sort_by_key(|entry| entry.0);
        if !entries.is_empty() {
            p.list(" {", "}", entries, |p, (name, attr)| {
                p.keyword_or_string(name);
                p.text(" = ");
                match keyword_of(ir, attr).filter(|keyword| enum_case(ir, name, keyword).is_some()) {
                    Some(keyword) => p.text(&keyword),
                    None => p.attr(attr),
                }
            });
        }
    }
    p.text(" : ");
    p.signature(&op.operand_types(ir), &op.result_types(ir));
}

/// Before TOSA 1.0 the condition's type was left out, as it was always `tensor<i1>`.
pub fn parse_if(p: &mut Parser, d: &mut Draft) -> Result<()> {
    d.operands(If::CONDITION, [p.operand()?]);
    let has_inputs = p.at("(");
    if has_inputs {
        d.operands(If::INPUT_LIST, p.assignments()?.1);
    }
    let condition = p.after(":", Parser::ty)?;
    d.types(If::CONDITION, [condition.unwrap_or_else(|| Type::tensor(p.cx, &[], Type::I1))]);
    let (inputs, results) = if has_inputs { p.signature()? } else { (Types::new(), p.arrow_types()?) };
    d.types(If::INPUT_LIST, inputs);
    d.types(If::OUTPUT_LIST, results);
    p.region(d, If::THEN_GRAPH, &[])?;
    if p.eat("else") {
        p.region(d, If::ELSE_GRAPH, &[])?;
    }
    p.attr_dict(d)
}

pub fn print_if(op: If, p: &mut Printer) {
    let (ir, inputs) = (p.ir, op.input_list(p.ir));
    p.text(" ");
    p.value(op.condition(ir));
    if !inputs.is_empty() {
        p.text(" ");
        p.assignments(&op.then_graph(ir).arguments(ir), &inputs);
    }
    p.text(" : ");
    p.ty(op.condition(ir).ty(ir));
    if !inputs.is_empty() {
        p.list(" (", ")", ir.types_of(&inputs), Printer::ty);
    }
    p.text(" -> ");
    p.result_types(&op.result_types(ir));
    for (before, graph) in [(" ", op.then_graph(ir)), (" else ", op.else_graph(ir))] {
        p.text(before);
        p.region(graph, RegionStyle::FULL);
    }
    p.attr_dict(*op, &[]);
}

pub fn parse_while(p: &mut Parser, d: &mut Draft) -> Result<()> {
    let (names, inputs) = if p.at("(") { p.assignments()? } else { Default::default() };
    p.expect(":")?;
    let (types, results) = p.signature()?;
    ensure!(types.len() == inputs.len(), "has {} inputs, but {} types for them", inputs.len(), types.len());
    let arguments: Vec<Argument> = names.into_iter().zip(&types).map(|(name, &ty)| name.typed(ty)).collect();
    d.operands(While::INPUT_LIST, inputs);
    d.types(While::INPUT_LIST, types);
    d.types(While::OUTPUT_LIST, results);
    p.region(d, While::COND_GRAPH, &arguments)?;
    p.expect("do")?;
    p.region(d, While::BODY_GRAPH, &[])?;
    p.attr_dict_with_keyword(d)
}

pub fn print_while(op: While, p: &mut Printer) {
    let ir = p.ir;
    if !op.operands(ir).is_empty() {
        p.text(" ");
        p.assignments(&op.cond_graph(ir).arguments(ir), op.operands(ir));
    }
    p.text(" : ");
    p.signature(&op.operand_types(ir), &op.result_types(ir));
    p.text(" ");
    p.region(op.cond_graph(ir), RegionStyle::NO_ARGUMENTS);
    p.text(" do ");
    p.region(op.body_graph(ir), RegionStyle::FULL);
    p.attr_dict_with_keyword(*op, &[]);
}

/// The `var_shape` and the `type` of a variable that holds a `ty`.
pub fn variable_attrs(cx: &Context, ty: Option<Type>) -> Result<[Attr; 2]> {
    let ty = ty.filter(|ty| ty.is_ranked(cx)).ok_or_else(|| error!("needs a ranked type"))?;
    let shape: Vec<i64> = ty.shape(cx).iter().map(|&size| size.max(-1)).collect();
    Ok([index_elements(cx, &shape), ty.element(cx).to_attr(cx)])
}

pub fn parse_variable(p: &mut Parser, d: &mut Draft) -> Result<()> {
    d.set(Variable::SYM_NAME, p.symbol_name()?.attr());
    p.attr_dict(d)?;
    let declared = if p.at("=") { None } else { Some(p.colon_type()?) };
    let initial = p.after("=", Parser::attr)?;
    let ty = declared.or_else(|| initial?.ty(p.cx));
    let [shape, element] = variable_attrs(p.cx, ty)?;
    d.set(Variable::VAR_SHAPE, shape);
    d.set(Variable::TYPE, element);
    d.set(Variable::INITIAL_VALUE, initial);
    Ok(())
}

pub fn print_variable(op: Variable, p: &mut Printer) {
    let ir = p.ir;
    p.text(" ");
    p.symbol_name(op.sym_name(ir).text(ir));
    p.attr_dict(*op, &[Variable::SYM_NAME, Variable::VAR_SHAPE, Variable::TYPE, Variable::INITIAL_VALUE]);
    let (ty, initial) = (variable_type(ir, op.var_shape(ir), op.r#type(ir)), op.initial_value(ir));
    if let Some(ty) = ty.filter(|&ty| initial.and_then(|attr| attr.ty(ir)) != Some(ty)) {
        p.text(" : ");
        p.ty(ty);
        if initial.is_some() {
            p.text(" ");
        }
    } else {
        p.text(" ");
    }
    if let Some(initial) = initial {
        p.text("= ");
        p.attr(initial);
    }
}

pub fn parse_target(p: &mut Parser) -> Result<TargetEnv> {
    fn case<K>(p: &mut Parser, read: fn(&str) -> Option<K>) -> Result<K> {
        let (loc, keyword) = (p.here(), p.keyword_or_string()?);
        read(&keyword).ok_or_else(|| error!("a TOSA target cannot have '{keyword}' here").at(loc))
    }
    let key = |p: &mut Parser, before: &str, name: &str| {
        [before, name, "="].into_iter().try_for_each(|token| p.expect(token))
    };
    let version = key(p, "<", "specification_version").and_then(|()| case(p, Version::from_keyword))?;
    let level = key(p, ",", "level").and_then(|()| case(p, Level::from_keyword))?;
    let profiles = key(p, ",", "profiles").and_then(|()| p.list("[", "]", |p| case(p, Profile::from_keyword)))?;
    let extensions = key(p, ",", "extensions").and_then(|()| p.list("[", "]", |p| case(p, Extension::from_keyword)))?;
    p.expect(">").map(|()| TargetEnv::new(p.cx, version, level, profiles, extensions))
}

pub fn print_target(target: TargetEnv, p: &mut Printer) {
    let ir = p.ir;
    write!(p, "<specification_version = \"{}\", level = ", target.specification_version(ir));
    p.keyword_or_string(&target.level(ir).to_string());
    p.list(", profiles = [", "]", target.profiles(ir), |p, case| write!(p, "{case}"));
    p.list(", extensions = [", "]>", target.extensions(ir), |p, case| write!(p, "{case}"));
}
