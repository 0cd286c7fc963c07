//! `terrace run`.

use super::lowering::Lowering;
use super::{Failure, Streams, files};
use crate::entry::Entry;
use crate::{Array, Backend, CompileOptions, Compiler, Device, ElementType, Input, Program};
use std::fmt::Write;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use terrace_ir::text::ParseOptions;
use terrace_ir::{Context, Result, ensure, error};

/// Compiles a program and calls it
#[derive(clap::Args)]
pub struct Run {
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The function to call [default: main, or else the only public one]
    #[arg(long, short, value_name = "NAME")]
    entry: Option<String>,
    /// One for each argument: @FILE.npy, or values such as 2x2xf32=1,2,3,4
    #[arg(long, value_name = "ARRAY")]
    input: Vec<String>,
    /// Where the next result goes; results without one are printed
    #[arg(long, value_name = "@FILE.npy", value_parser = output_path)]
    output: Vec<PathBuf>,
    /// What makes the machine code [default: llvm if it is installed]
    #[arg(long)]
    backend: Option<Backend>,
    /// What to run on
    #[arg(long, default_value = "cpu")]
    device: Device,
    /// Keep to the instructions of this processor, such as haswell or x86-64
    #[arg(long, value_name = "NAME")]
    cpu: Option<String>,
    #[command(flatten)]
    lowering: Lowering,
    /// Report an access out of bounds, a division by zero or a mismatch of sizes at its op; implies -O0
    #[arg(long, conflicts_with = "device")]
    checked: bool,
    /// Call the entry N more times, and end with a line of timings
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    bench: Option<u32>,
    /// Print the time and the speed of each kernel, with its source ops, to standard error
    #[arg(long)]
    profile: bool,
    /// Run nothing, and print the passes that take the file to the llvm dialect
    #[arg(long)]
    print_pipeline: bool,
    /// Print the entry's one result as mlir-runner does, checking that it is of this type
    #[arg(long, value_name = "TYPE", value_parser = ["void", "i32", "i64", "f32"], conflicts_with = "output")]
    entry_point_result: Option<String>,
    /// Libraries whose functions the program calls; MLIR's runner utilities are built in, and need not exist
    #[arg(long, value_name = "FILES", value_delimiter = ',')]
    shared_libs: Vec<PathBuf>,
}

fn output_path(word: &str) -> Result<PathBuf, &'static str> {
    word.strip_prefix('@').filter(|path| !path.is_empty()).map(PathBuf::from).ok_or("write it as @FILE.npy")
}

impl Run {
    pub(super) fn run(self, compiler: &Compiler, cx: &Context, streams: &mut Streams) -> Result<(), Failure> {
        let mut options = self.options(compiler).map_err(Failure::Usage)?;
        // The library opens while the file is read and lowered. The scope keeps the process from ending meanwhile.
        std::thread::scope(|scope| {
            if self.backend != Some(Backend::Cranelift) {
                scope.spawn(terrace_backend::load);
            }
            self.compile_and_call(compiler, cx, &mut options, streams)
        })
    }

    fn compile_and_call(
        &self,
        compiler: &Compiler,
        cx: &Context,
        options: &mut CompileOptions,
        streams: &mut Streams,
    ) -> Result<(), Failure> {
        let started = Instant::now();
        let (name, file) = files::read(&self.file, streams)?;
        let module = compiler.read_body(cx, &name, file, &ParseOptions::default())?;
        if self.print_pipeline {
            let entry = terrace_driver::entry_function(&module, self.entry.as_deref())?.1;
            return Ok(print(&format!("{}\n", compiler.pipeline_for(&module, Some(entry), options)?), streams)?);
        }
        let reading = started.elapsed();
        let inputs = self.inputs(&Entry::of(&module, options)?)?;
        options.input_shapes = Some(inputs.iter().map(|input| input.shape().to_vec()).collect());
        let started = Instant::now();
        self.link_libraries()?;
        let program = super::progress::while_compiling(streams, &name, || compiler.compile(module, options))?;
        let compiling = reading + started.elapsed();
        if self.backend.is_none()
            && let Err(cause) = terrace_backend::load()
        {
            _ = writeln!(streams.errors, "note: using Cranelift, whose code is slower than LLVM's; {cause}");
        }

        let inputs: Vec<Input> = inputs.iter().map(Input::from).collect();
        let _faults = streams.owns_process.then(|| terrace_runtime::ExitOnFault::new(self.checked));
        let results = program.results_for(&inputs)?;
        let median = self.bench.map(|calls| median_time(&program, &inputs, calls)).transpose()?;
        if self.profile {
            _ = write!(streams.errors, "{}", program.profile(self.bench.unwrap_or(1)));
        }
        self.save(&results)?;
        let mut report = match &self.entry_point_result {
            Some(ty) => as_runner_prints(ty, &results)?,
            None => results[self.output.len()..].iter().map(|result| format!("{result}\n")).collect(),
        };
        if let Some(median) = median {
            let [compile_ms, run_ms] = [compiling, median].map(|time| time.as_secs_f64() * 1000.0);
            _ = writeln!(report, r#"{{"compile_ms": {compile_ms:.3}, "run_ms": {run_ms:.6}}}"#);
        }
        Ok(print(&report, streams)?)
    }

    fn options(&self, compiler: &Compiler) -> Result<CompileOptions> {
        terrace_backend::Host::for_cpu(self.cpu.as_deref()).map_err(|cause| error!("{cause}"))?;
        Ok(CompileOptions {
            entry: self.entry.clone(),
            checked: self.checked,
            cpu: self.cpu.clone(),
            backend: self.backend,
            device: self.device,
            profile: self.profile,
            ..self.lowering.options(compiler)?
        })
    }

    /// Reads the inputs, and checks them and the number of outputs before any time goes into compiling.
    fn inputs(&self, entry: &Entry) -> Result<Vec<Array>> {
        let read = |(index, word): (usize, &String)| match word.strip_prefix('@') {
            Some(path) => {
                let array = std::fs::File::open(path).map_err(|cause| cause.to_string());
                let array =
                    array.and_then(|file| Array::read_npy(BufReader::new(file)).map_err(|cause| cause.to_string()));
                array.map_err(|cause| error!("cannot read '{path}', input {index}: {cause}"))
            }
            None if word.ends_with(".npy") => {
                Err(error!("cannot read input {index}").help(format!("a file is named as @{word}")))
            }
            None => word.parse().map_err(|cause| error!("cannot read input {index}, '{word:.60}': {cause}")),
        };
        let inputs = self.input.iter().enumerate().map(read).collect::<Result<Vec<_>>>()?;
        entry.check(&inputs.iter().map(Input::from).collect::<Vec<_>>())?;
        let (outputs, results) = (self.output.len(), entry.signature.results.len());
        ensure!(outputs <= results, "there are {outputs} outputs for {results} results");
        Ok(inputs)
    }

    fn link_libraries(&self) -> Result<()> {
        let is_built_in = |path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            ["libmlir_runner_utils.", "libmlir_c_runner_utils.", "libmlir_float16_utils.", "libmlir_cuda_runtime."]
                .iter()
                .any(|stem| name.starts_with(stem))
        };
        let link = |path: &PathBuf| {
            terrace_backend::link_library(path).map_err(|cause| error!("cannot load '{}': {cause}", path.display()))
        };
        self.shared_libs.iter().filter(|path| !is_built_in(path)).try_for_each(link)
    }

    fn save(&self, results: &[Array]) -> Result<()> {
        let contents: Vec<Npy> = results.iter().map(Npy).collect();
        files::write_all(&self.output.iter().map(PathBuf::as_path).zip(&contents).collect::<Vec<_>>())
    }
}

struct Npy<'a>(&'a Array);

impl files::Contents for Npy<'_> {
    fn write_to(&self, out: &mut dyn std::io::Write) -> std::io::Result<()> {
        self.0.write_npy(out)
    }
}

fn as_runner_prints(ty: &str, results: &[Array]) -> Result<String> {
    let only = if let [only] = results { Some(only) } else { None };
    let scalar = only.filter(|only| only.shape().is_empty() && Some(only.element_type()) == ElementType::from_name(ty));
    match (ty, scalar.map(Array::bytes)) {
        ("void", _) if results.is_empty() => Ok(String::new()),
        ("f32", Some(&[a, b, c, d])) => Ok(c_exponential(f32::from_ne_bytes([a, b, c, d])) + "\n"),
        (_, Some(_)) => Ok(format!("{}\n", results[0].to_string().rsplit('=').next().unwrap_or_default())),
        _ => Err(error!("the entry does not give the {ty} that --entry-point-result names")),
    }
}

/// As `%e` spells it: the exponent has a sign and two digits.
fn c_exponential(value: f32) -> String {
    let text = format!("{value:.6e}");
    match text.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => text.to_lowercase(),
    }
}

fn print(text: &str, streams: &mut Streams) -> Result<()> {
    files::write(Path::new("-"), text.as_bytes(), streams)
}

fn median_time(program: &Program, inputs: &[Input], calls: u32) -> Result<Duration> {
    let mut times = program.time(inputs, calls)?;
    times.sort();
    Ok((times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2)
}
