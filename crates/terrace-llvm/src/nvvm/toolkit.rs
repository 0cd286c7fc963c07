//! NVIDIA's tools and libraries, which need no GPU.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use terrace_ir::{Result, error};

const HOW_TO_INSTALL: &str =
    "install the CUDA toolkit or conda-forge's cuda-nvcc-tools, and set CUDA_HOME to its folder";

/// The folders that may hold the tools, in the order in which they are tried.
pub(super) struct Toolkit(Vec<PathBuf>);

impl Toolkit {
    /// `chosen` comes first unless it is empty, then `PATH`, and then `CUDA_HOME`.
    pub fn new(chosen: &str) -> Self {
        let named =
            |root: &dyn AsRef<Path>| Some(root.as_ref()).filter(|it| *it != Path::new("")).map(|it| it.join("bin"));
        let path = env::var_os("PATH").unwrap_or_default();
        let homes = ["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"].into_iter().filter_map(|name| named(&env::var_os(name)?));
        Self(named(&chosen).into_iter().chain(env::split_paths(&path)).chain(homes).collect())
    }

    pub fn libdevice(&self) -> Result<PathBuf> {
        let places = self.0.iter().filter_map(|tools| Some(tools.parent()?.join("nvvm/libdevice/libdevice.10.bc")));
        let missing = || error!("cannot find libdevice, which has the math functions of a GPU").help(HOW_TO_INSTALL);
        places.into_iter().find(|file| file.is_file()).ok_or_else(missing)
    }

    /// Runs a tool in `folder`, and returns the file `output` that it has written there.
    fn run(&self, name: &str, arguments: &[&str], folder: &Path, output: &str) -> Result<Vec<u8>> {
        let tool = self.0.iter().map(|tools| tools.join(name)).find(|tool| tool.is_file());
        let help = format!("{HOW_TO_INSTALL}; or ask for the format 'isa', which is PTX and needs no tool");
        let tool = tool.ok_or_else(|| error!("cannot find '{name}' on PATH or under CUDA_HOME").help(help))?;
        let run =
            std::path::absolute(&tool).and_then(|it| Command::new(it).args(arguments).current_dir(folder).output());
        let run = run.map_err(|cause| error!("cannot run '{}': {cause}", tool.display()))?;
        if !run.status.success() {
            let said = String::from_utf8_lossy(&[run.stderr, run.stdout].concat()).trim_end().to_string();
            let help = "a toolkit takes only the chips and versions of PTX of its time: `ptxas --help` lists its chips";
            return Err(error!("'{}' has failed: {said}", tool.display()).help(help));
        }
        std::fs::read(folder.join(output)).map_err(|cause| error!("cannot read what '{name}' has written: {cause}"))
    }

    /// The cubin for `ptx`, or a fatbin that holds both.
    pub fn assemble(&self, ptx: &[u8], chip: &str, flags: &[&str], as_fatbin: bool) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir().and_then(|it| std::fs::write(it.path().join("kernels.ptx"), ptx).map(|()| it));
        let folder = folder.map_err(|cause| error!("cannot write a temporary file for ptxas: {cause}"))?;
        let arguments = [&["-arch", chip, "kernels.ptx", "-o", "kernels.cubin"], flags].concat();
        let cubin = self.run("ptxas", &arguments, folder.path(), "kernels.cubin")?;
        if !as_fatbin {
            return Ok(cubin);
        }
        let image = |(kind, file)| format!("--image3=kind={kind},sm={},file=kernels.{file}", &chip["sm_".len()..]);
        let [code, text] = [("elf", "cubin"), ("ptx", "ptx")].map(image);
        self.run("fatbinary", &["-64", &code, &text, "--create", "kernels.fatbin"], folder.path(), "kernels.fatbin")
    }
}
