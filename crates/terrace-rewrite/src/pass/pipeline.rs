//! Lists of passes: reading, showing and running them.

use super::syntax::{NESTING_LIMIT, enclosed, split_outside_brackets};
use super::{Action, Anchor, PassContext, PassDef, Plugin, Run, Setting};
use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};
use terrace_ir::builtin::Module;
use terrace_ir::dialect::{OpDef, OpView, Registry, Traits};
use terrace_ir::function::Function;
use terrace_ir::{Body, Result, bail, ensure, error, with_stack};

/// Passes with their options, in order, some of them nested in the ops that they are for.
///
/// It displays as one line that [`Pipeline::parse`] reads back.
#[derive(Clone, Default)]
pub struct Pipeline {
    steps: Vec<Step>,
}

#[derive(Clone)]
enum Step {
    Pass {
        def: &'static PassDef,
        settings: Vec<Setting>,
        run: Arc<Run>,
    },
    /// Steps for each op of a kind, or of any, that is directly inside.
    Nest {
        anchor: Option<&'static OpDef>,
        inner: Pipeline,
    },
}

/// How a pipeline is run.
#[derive(Clone, Copy)]
pub struct RunOptions<'a> {
    /// Whether the IR is verified after each pass.
    pub verify_each: bool,
    /// Whether large sibling bodies may go to several threads. The result is the same.
    pub parallel: bool,
    /// Told of each pass, with the body that the pipeline runs it on.
    pub observer: Option<&'a Observer<'a>>,
}

type Observer<'a> = dyn Fn(Event, &PassDef, &Body) + Sync + 'a;

/// What happens to a pass.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Event {
    Begins,
    /// It took this long, and has left valid IR.
    Ended(Duration),
    Failed,
}

impl Default for RunOptions<'_> {
    fn default() -> Self {
        Self { verify_each: true, parallel: true, observer: None }
    }
}

/// Making pipelines.
impl Pipeline {
    /// Reads text such as `builtin.module(func.func(canonicalize{top-down=false},cse),inline)`. The outer
    /// `builtin.module(…)` may be left out.
    pub fn parse(text: &str, plugins: &[&Plugin]) -> Result<Self> {
        let mut pipeline = Self::default();
        pipeline.read(text, &Reader { plugins, anchor: None, depth: 0 })?;
        Ok(match &mut pipeline.steps[..] {
            [Step::Nest { anchor, inner }] if anchor.is_none_or(|def| def == Module::def()) => std::mem::take(inner),
            _ => pipeline,
        })
    }

    /// Appends a pass by name, with options such as `a=1 b c=1,2`.
    pub fn push(&mut self, name: &str, options: &str, plugins: &[&Plugin]) -> Result<()> {
        self.read_pass(name, options, &Reader { plugins, anchor: None, depth: 0 })
    }

    pub fn append(&mut self, other: Pipeline) {
        other.steps.into_iter().for_each(|step| self.push_step(step));
    }

    /// Drops the first pass of this name that is not nested, and all that follows it.
    pub fn cut_before(&mut self, name: &str) {
        let position = self.steps.iter().position(|step| matches!(step, Step::Pass { def, .. } if def.name == name));
        self.steps.truncate(position.unwrap_or(usize::MAX));
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Neighbours with one anchor are joined, so that they run back to back on each op.
    fn push_step(&mut self, step: Step) {
        match (self.steps.last_mut(), step) {
            (Some(Step::Nest { anchor: Some(last), inner: earlier }), Step::Nest { anchor: Some(next), inner })
                if *last == next =>
            {
                earlier.append(inner);
            }
            (_, step) => self.steps.push(step),
        }
    }

    fn read(&mut self, text: &str, reader: &Reader) -> Result<()> {
        ensure!(reader.depth <= NESTING_LIMIT, "the pipeline nests more than {NESTING_LIMIT} deep");
        if text.trim().is_empty() {
            return Ok(());
        }
        for step in split_outside_brackets(text, |c| c == ',')? {
            let (name, rest) =
                step.split_at(step.find(|c: char| "({".contains(c) || c.is_whitespace()).unwrap_or(step.len()));
            let rest = rest.trim_start();
            ensure!(!name.is_empty(), "the name of a pass is missing in '{}'", text.trim());
            if let Some(steps) = enclosed(rest, '(', ')') {
                let (anchor, mut inner) = (reader.anchor_named(name)?, Self::default());
                inner.read(steps, &Reader { anchor, depth: reader.depth + 1, ..*reader })?;
                self.push_step(Step::Nest { anchor, inner });
            } else if let Some(options) = enclosed(rest, '{', '}').or(rest.is_empty().then_some("")) {
                self.read_pass(name, options, reader)?;
            } else {
                let help =
                    "put commas between passes, and a pass's options in braces, as in canonicalize{top-down=false},cse";
                return Err(error!("cannot read '{rest}' after '{name}' in the pipeline").help(help));
            }
        }
        Ok(())
    }

    fn read_pass(&mut self, name: &str, options: &str, reader: &Reader) -> Result<()> {
        let def = reader.pass_named(name)?;
        reader.anchor.map_or(Ok(()), |anchor| check_anchor(def, anchor))?;
        let configured = read_settings(def, options).and_then(|all| Ok(((def.configure)(&all, reader.plugins)?, all)));
        match configured.map_err(|error| error.about(&format!("pass '{name}':")))? {
            (Action::Run(run), settings) => self.steps.push(Step::Pass { def, settings, run }),
            (Action::Expand(text), _) => self.read(&text, &Reader { depth: reader.depth + 1, ..*reader })?,
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    plugins: &'a [&'a Plugin],
    /// The op that the steps being read will run on, if that is known.
    anchor: Option<&'static OpDef>,
    depth: usize,
}

impl Reader<'_> {
    fn passes(&self) -> impl Iterator<Item = &'static PassDef> {
        self.plugins.iter().flat_map(|plugin| plugin.passes).copied()
    }

    fn pass_named(&self, name: &str) -> Result<&'static PassDef> {
        self.passes().find(|def| def.name == name).ok_or_else(|| {
            if let Some(error) = super::absent(name) {
                return error;
            }
            let error = error!("there is no pass called '{name}'").help("'terrace opt --list-passes' lists them");
            error.suggest(name, self.passes().map(|def| def.name))
        })
    }

    fn anchor_named(&self, name: &str) -> Result<Option<&'static OpDef>> {
        let registry = Registry::new(self.plugins.iter().flat_map(|plugin| plugin.dialects).copied());
        let anchors =
            registry.dialects().iter().flat_map(|dialect| dialect.ops()).filter(|def| def.has(Traits::OwnsBody));
        match registry.op(name) {
            Some(def) if def.has(Traits::OwnsBody) => Ok(Some(def)),
            Some(_) => bail!("passes cannot be nested in '{name}', only in ops like modules and functions"),
            None if name == "any" => Ok(None),
            None if self.pass_named(name).is_ok() => {
                Err(error!("'{name}' is a pass, not an op to nest passes in").help("a pass's options go in braces"))
            }
            None => {
                Err(error!("there is no op called '{name}' to nest passes in")
                    .suggest(name, anchors.map(|def| def.name)))
            }
        }
    }
}

fn read_settings(pass: &'static PassDef, text: &str) -> Result<Vec<Setting>> {
    let read = |setting: &str| {
        let (name, text) = setting.split_once('=').map_or((setting, None), |(name, text)| (name, Some(text.into())));
        let names: Vec<String> = pass.options.iter().map(|def| def.name()).collect();
        match names.iter().position(|known| *known == name.replace('_', "-")) {
            Some(index) => Ok(Setting { def: &pass.options[index], text }),
            None if names.is_empty() => bail!("it has no options, but was given '{name}'"),
            None => Err(error!("there is no option '{name}'")
                .help(format!("its options are {}", names.join(", ")))
                .suggest(name, names.iter().map(String::as_str))),
        }
    };
    split_outside_brackets(text, char::is_whitespace)?.into_iter().filter(|piece| !piece.is_empty()).map(read).collect()
}

/// Refuses a pass that could find nothing to run on in an op of kind `anchor`.
fn check_anchor(pass: &PassDef, anchor: &OpDef) -> Result<()> {
    let wanted = match pass.anchor {
        _ if anchor.has(Traits::SymbolTable) => return Ok(()),
        Anchor::Module => "a module",
        Anchor::Op(name) if name != anchor.name => name,
        _ => return Ok(()),
    };
    let error = error!("pass '{}' runs on {wanted}, not on '{}'", pass.name, anchor.name);
    Err(error.help(match pass.anchor {
        Anchor::Op(name) => {
            format!("move it out of {}(…), and nest it as builtin.module({name}({}))", anchor.name, pass.name)
        }
        _ => format!("move it out of {}(…), as in builtin.module({})", anchor.name, pass.name),
    }))
}

/// Running pipelines.
impl Pipeline {
    pub fn run(&self, ir: &mut Body) -> Result<()> {
        self.run_with(ir, RunOptions::default())
    }

    pub fn run_with(&self, ir: &mut Body, options: RunOptions) -> Result<()> {
        PassContext::enter(ir, options, |pass| self.run_in(pass))
    }

    /// Runs the pipeline as part of another pass.
    pub fn run_in(&self, pass: &mut PassContext) -> Result<()> {
        let own = self.nested_for(pass.ir.root().def(pass.ir)).filter(|_| self.steps.len() == 1);
        own.unwrap_or(self).run_steps(pass)
    }

    /// The steps that are nested in `anchor`, unless that is a module, which could mean one further in.
    pub(crate) fn nested_for(&self, def: &OpDef) -> Option<&Pipeline> {
        self.steps.iter().find_map(|step| match step {
            Step::Nest { anchor: Some(anchor), inner } if *anchor == def && def != Module::def() => Some(inner),
            _ => None,
        })
    }

    fn run_steps(&self, pass: &mut PassContext) -> Result<()> {
        for step in &self.steps {
            match step {
                Step::Pass { def, run, .. } => run_pass(def, &**run, pass)?,
                Step::Nest { anchor, inner } => {
                    let (ir, root) = (&*pass.ir, pass.ir.root());
                    let is_chosen = |def: &OpDef| anchor.map_or_else(|| inner.can_run_on(def), |anchor| anchor == def);
                    let children = root.regions(ir).iter().flat_map(|region| region.ops(ir));
                    let stubs: Vec<_> = children.filter(|op| is_chosen(op.def(ir))).collect();
                    with_stack(|| pass.in_bodies(&stubs, &|pass| inner.run_steps(pass)))?;
                    if pass.place_declarations() {
                        pass.refresh_symbols();
                        pass.verify()?;
                    }
                }
            }
            pass.refresh_symbols();
        }
        Ok(())
    }

    fn can_run_on(&self, anchor: &OpDef) -> bool {
        self.steps.iter().all(|step| !matches!(step, Step::Pass { def, .. } if check_anchor(def, anchor).is_err()))
    }
}

fn run_pass(def: &PassDef, run: &Run, pass: &mut PassContext) -> Result<()> {
    check_anchor(def, pass.ir.root().def(pass.ir))?;
    let observer = pass.options.observer;
    observer.into_iter().for_each(|observer| observer(Event::Begins, def, pass.ir));
    let (loc, start) = (pass.ir.root().loc(pass.ir), Instant::now());
    let applies = |ir: &Body, root: terrace_ir::Op| match def.anchor {
        Anchor::Any | Anchor::Module => true,
        Anchor::Functions => !root.is_declaration(ir) && root.interface::<dyn Function>(ir).is_some(),
        Anchor::Op(name) => root.name(ir) == name,
    };
    let outcome = match def.anchor {
        Anchor::Module => run(pass),
        _ => pass.each_body(|pass| if applies(pass.ir, pass.ir.root()) { run(pass) } else { Ok(()) }),
    };
    let outcome = outcome.map_err(|error| error.at(loc)).and_then(|()| {
        pass.place_declarations();
        let (time, blame) = (start.elapsed(), || format!("pass '{}' left the IR like this", def.name));
        pass.verify().map(|()| time).map_err(|error| error.note(terrace_ir::Loc::UNKNOWN, blame()))
    });
    let event = outcome.as_ref().map_or(Event::Failed, |&time| Event::Ended(time));
    observer.into_iter().for_each(|observer| observer(event, def, pass.ir));
    outcome.map(drop)
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.write(f, Module::def().name)
    }
}

impl Pipeline {
    fn write(&self, f: &mut fmt::Formatter, anchor: &str) -> fmt::Result {
        write!(f, "{anchor}(")?;
        for (index, step) in self.steps.iter().enumerate() {
            f.write_str(if index > 0 { "," } else { "" })?;
            match step {
                Step::Nest { anchor, inner } => inner.write(f, anchor.map_or("any", |def| def.name))?,
                Step::Pass { def, settings, .. } if settings.is_empty() => f.write_str(def.name)?,
                Step::Pass { def, settings, .. } => {
                    let show = |Setting { def, text }: &Setting| match text {
                        Some(text) => format!("{}={}", def.name(), text.replace('\n', " ")),
                        None => def.name(),
                    };
                    write!(f, "{}{{{}}}", def.name, settings.iter().map(show).collect::<Vec<_>>().join(" "))?;
                }
            }
        }
        f.write_str(")")
    }
}
