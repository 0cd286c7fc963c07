//! Converting ops, and their types, from one set of dialects to another.
//!
//! Ops are visited from the top, and the ops that a pattern builds are converted in turn. A replaced op stays, with its
//! uses, until the end: so patterns and folds always see the types and the producers that they expect.

mod casts;
mod converter;

pub(crate) use casts::reconcile_casts;
pub use converter::{Converter, TypeConverter};

use crate::pass::point_for;
use crate::pattern::ByRoot;
use crate::{PassContext, Pattern};
use converter::Built;
use terrace_ir::builtin::UnrealizedConversionCast;
use terrace_ir::dialect::{DialectDef, Folded, Folder, OpDef, Traits};
use terrace_ir::{Body, Diagnostic, Op, Result, with_stack};

/// How many patterns may build on one another's ops before they are taken to go round in a circle.
const DEPTH_LIMIT: usize = 200;

/// A conversion of one kind of op. [`conversions!`](crate::conversions!) makes lists of them.
pub struct ConversionPattern<S> {
    /// `None` to be tried on every op.
    pub root: Option<fn() -> &'static OpDef>,
    pub name: &'static str,
    /// An error is the reason for declining. What the pattern has built by then is erased, but it must not have edited
    /// anything else.
    pub apply: fn(Op, &mut Converter<S>) -> Result<()>,
}

/// A `&'static [ConversionPattern<S>]`, written like [`patterns!`](crate::patterns!). Each function takes the op and a
/// `&mut Converter<S>`, and returns a `Result<()>`.
#[macro_export]
macro_rules! conversions {
    ($($entries:tt)*) => { $crate::__rooted_list!(ConversionPattern: $($entries)*) };
}

/// Whether an op may be left when a conversion is done.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Legality {
    /// It is left alone.
    Legal,
    /// It is an error if nothing converts it.
    Illegal,
    /// It is converted if something can, and else left, unless the conversion is [full](Conversion::full).
    Unknown,
}

impl Legality {
    pub fn legal_if(is_legal: bool) -> Self {
        if is_legal { Self::Legal } else { Self::Illegal }
    }
}

enum Rule<'a, S> {
    Convert(&'a ConversionPattern<S>),
    Rewrite(&'a Pattern),
}

type Fallback<'a, S> = Box<dyn Fn(Op, &mut Converter<S>) -> Option<Result<()>> + Sync + 'a>;
type Judge<'a, S> = Box<dyn Fn(Op, &Converter<S>) -> Legality + Sync + 'a>;
type Hint<'a> = Box<dyn Fn(Op, &Body) -> Option<&'static str> + Sync + 'a>;

/// Patterns, and which ops they are to get rid of. `S` converts the types, and is the patterns' [`Converter::state`].
///
/// It works on one body, whose root it converts too; a nested body is left to a run of its own.
pub struct Conversion<'a, S = ()> {
    rules: ByRoot<Rule<'a, S>>,
    fallback: Option<Fallback<'a, S>>,
    judge: Option<Judge<'a, S>>,
    dialects: Vec<(&'static DialectDef, Legality)>,
    hint: Option<Hint<'a>>,
    is_full: bool,
    folds: bool,
}

impl<S> Default for Conversion<'_, S> {
    fn default() -> Self {
        let rules = ByRoot::default();
        Self { rules, fallback: None, judge: None, dialects: Vec::new(), hint: None, is_full: false, folds: true }
    }
}

impl<'a, S: TypeConverter> Conversion<'a, S> {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds patterns. For one op, they are tried in the order given.
    pub fn patterns(mut self, patterns: &'a [ConversionPattern<S>]) -> Self {
        patterns.iter().for_each(|pattern| self.rules.add(pattern.root, Rule::Convert(pattern)));
        self
    }

    /// Adds ordinary patterns, which keep the types. What they build is converted in turn.
    pub fn rewrites(mut self, patterns: &'a [Pattern]) -> Self {
        patterns.iter().for_each(|pattern| self.rules.add(pattern.root, Rule::Rewrite(pattern)));
        self
    }

    /// What is tried after the patterns, such as asking an interface. It returns `None` for an op that it does not know.
    pub fn fallback(self, convert: impl Fn(Op, &mut Converter<S>) -> Option<Result<()>> + Sync + 'a) -> Self {
        Self { fallback: Some(Box::new(convert)), ..self }
    }

    pub fn legal(mut self, dialects: &[&'static DialectDef]) -> Self {
        self.dialects.extend(dialects.iter().map(|&dialect| (dialect, Legality::Legal)));
        self
    }

    pub fn illegal(mut self, dialects: &[&'static DialectDef]) -> Self {
        self.dialects.extend(dialects.iter().map(|&dialect| (dialect, Legality::Illegal)));
        self
    }

    /// Judges single ops. Where it says [`Legality::Unknown`], the op's dialect decides.
    pub fn legality(self, judge: impl Fn(Op, &Converter<S>) -> Legality + Sync + 'a) -> Self {
        Self { judge: Some(Box::new(judge)), ..self }
    }

    /// Makes it an error to leave any op that is not legal, but for casts and the body's root.
    pub fn full(self) -> Self {
        Self { is_full: true, ..self }
    }

    /// Whether an op that is not legal is folded before patterns are tried, as it is by default.
    pub fn folding(self, folds: bool) -> Self {
        Self { folds, ..self }
    }

    /// Names the pass that would have got rid of an op that this conversion cannot.
    pub fn hint(self, pass_for: impl Fn(Op, &Body) -> Option<&'static str> + Sync + 'a) -> Self {
        Self { hint: Some(Box::new(pass_for)), ..self }
    }

    pub fn run(&self, pass: &mut PassContext, state: &mut S) -> Result<()> {
        let root = pass.ir.root();
        let ops = defining_order(pass.ir, root);
        let was_keeping = pass.ir.keep_journal(true);
        let mut cv = Converter::new(pass.rewriter(root), state);
        let outcome = ops.into_iter().try_for_each(|op| self.legalize(op, &mut cv, 0).map(drop));
        cv.keep_journal(was_keeping);
        outcome.and_then(|()| cv.finish())
    }

    fn legality_of(&self, op: Op, cv: &Converter<S>) -> Legality {
        let dialect = op.def(cv).dialect;
        let judged = self.judge.as_ref().map(|judge| judge(op, cv)).filter(|&judged| judged != Legality::Unknown);
        let listed = || self.dialects.iter().find(|entry| entry.0 == dialect).map(|entry| entry.1);
        let is_exempt = || op == cv.root() || op.is::<UnrealizedConversionCast>(cv);
        judged
            .or_else(listed)
            .unwrap_or_else(|| if self.is_full && !is_exempt() { Legality::Illegal } else { Legality::Unknown })
    }

    /// Returns whether the op is legal or gone.
    fn legalize(&self, op: Op, cv: &mut Converter<S>, depth: usize) -> Result<bool> {
        if cv.is_gone(op) || op.nested(cv).is_some() {
            return Ok(true);
        }
        let legality = self.legality_of(op, cv);
        if legality == Legality::Legal {
            return Ok(true);
        }
        if depth == DEPTH_LIMIT {
            return Err(failure(op, cv, "its patterns keep building ops that are not legal either"));
        }
        if self.fold(op, cv, depth)? {
            return Ok(true);
        }
        let built = match self.apply_rules(op, cv) {
            Ok(built) => built,
            Err(_) if legality == Legality::Unknown => return Ok(false),
            Err(reasons) => return Err(self.explain(op, cv, &reasons)),
        };
        if !cv.is_gone(op) && self.legality_of(op, cv) == Legality::Illegal {
            return Err(failure(op, cv, "its pattern left it illegal"));
        }
        for new in built {
            with_stack(|| self.legalize(new, cv, depth + 1))?;
        }
        Ok(true)
    }

    /// Replaces the op by what it folds to, if any constants that this takes can be made legal.
    fn fold(&self, op: Op, cv: &mut Converter<S>, depth: usize) -> Result<bool> {
        if !self.folds || op.has(cv, Traits::Constant) || op.block(cv).is_none() {
            return Ok(false);
        }
        let mut attempts = std::iter::from_fn(|| op.fold(&mut Folder::new(cv.cx, cv))).take(DEPTH_LIMIT);
        let Some(folded) = attempts.find(|folded| *folded != Folded::InPlace) else { return Ok(false) };
        let first_new = cv.op_capacity();
        cv.move_before(op);
        let Some(values) = cv.materialize(op, folded) else { return Ok(false) };
        let constants = cv.built_since(first_new);
        if !constants.iter().all(|&constant| self.legalize(constant, cv, depth + 1).unwrap_or(false)) {
            constants.into_iter().for_each(|constant| cv.erase(constant));
            return Ok(false);
        }
        cv.replace(op, &values);
        Ok(true)
    }

    /// Returns the ops that the first pattern to apply has built, or else why each declined.
    fn apply_rules(&self, op: Op, cv: &mut Converter<S>) -> Result<Built, Vec<Diagnostic>> {
        let mut reasons = Vec::new();
        let mut attempt = |cv: &mut Converter<S>, apply: &dyn Fn(&mut Converter<S>) -> Option<Result<()>>| {
            let first_new = cv.op_capacity();
            (cv.point, cv.loc) = (point_for(cv, op), op.loc(cv));
            let outcome = apply(cv);
            let built = cv.built_since(first_new);
            if let Some(Ok(())) = outcome {
                cv.erase_finished();
                return Some(built);
            }
            reasons.extend(outcome.and_then(Result::err));
            cv.discard(&built);
            None
        };
        let by_rule = self.rules.get(op.def(cv)).find_map(|rule| match rule {
            Rule::Convert(pattern) => {
                attempt(cv, &|cv| Some(prepare_operands(op, cv).and_then(|()| (pattern.apply)(op, cv))))
            }
            Rule::Rewrite(pattern) => attempt(cv, &|cv| (pattern.apply)(op, cv).map(Ok)),
        });
        by_rule.or_else(|| attempt(cv, &|cv| self.fallback.as_ref()?(op, cv))).ok_or(reasons)
    }

    fn explain(&self, op: Op, cv: &Converter<S>, reasons: &[Diagnostic]) -> Diagnostic {
        let mut reasons: Vec<&str> = reasons.iter().map(Diagnostic::message).collect();
        reasons.dedup();
        let error = match reasons[..] {
            [] => failure(op, cv, "this pass has no conversion for it"),
            _ => failure(op, cv, &reasons.join("; ")),
        };
        match self.hint.as_ref().and_then(|pass_for| pass_for(op, cv)) {
            Some(pass) => error.help(format!("run --{pass} first")),
            None => error,
        }
    }
}

fn failure(op: Op, ir: &Body, reason: &str) -> Diagnostic {
    Diagnostic::new(format!("failed to legalize '{}': {reason}", op.name(ir))).at(op.loc(ir))
}

/// Converts the operands in order, so that the order of their casts does not depend on the pattern.
fn prepare_operands<S: TypeConverter>(op: Op, cv: &mut Converter<S>) -> Result<()> {
    cv.types(&op.operand_types(cv))?;
    cv.operands(op);
    Ok(())
}

/// `root` and the ops inside it, each before its children and, where it can be reached, after what it uses.
fn defining_order(ir: &Body, root: Op) -> Vec<Op> {
    let (mut ordered, mut pending) = (Vec::new(), vec![root]);
    while let Some(op) = pending.pop() {
        ordered.push(op);
        let first_child = pending.len();
        for region in op.regions(ir) {
            if region.first_block(ir) == region.last_block(ir) {
                pending.extend(region.ops(ir));
                continue;
            }
            let mut seen = terrace_ir::HashSet::default();
            let blocks = region.reverse_post_order(ir).into_iter().chain(region.blocks(ir));
            pending.extend(blocks.filter(|&block| seen.insert(block)).flat_map(|block| block.ops(ir)));
        }
        pending[first_child..].reverse();
    }
    ordered
}
