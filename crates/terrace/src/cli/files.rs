//! Reading a command's input and writing its output. The path `-` is the standard stream.

use super::Streams;
use bytes::Bytes;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use tempfile::NamedTempFile;
use terrace_ir::{Result, error};

/// A smaller file is copied, so that an editor may save it while a program runs.
const BYTES_TO_MAP: u64 = 1 << 20;

/// What can go into a file.
pub trait Contents {
    fn write_to(&self, out: &mut dyn Write) -> io::Result<()>;
}

impl<T: AsRef<[u8]> + ?Sized> Contents for T {
    fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(self.as_ref())
    }
}

/// The name by which diagnostics call the file, and its contents.
pub fn read(path: &Path, streams: &mut Streams) -> Result<(String, Bytes)> {
    let drained = |stream: &mut dyn Read| {
        let mut piped = Vec::new();
        stream.read_to_end(&mut piped).map(|_| piped.into())
    };
    let open = |mut file: File| match file.metadata()?.len() {
        BYTES_TO_MAP.. => terrace_backend::map_file(&file),
        _ => drained(&mut file),
    };
    let (name, contents) = match path == Path::new("-") {
        true => ("<stdin>".into(), drained(streams.input)),
        false => (path.display().to_string(), File::open(path).and_then(open)),
    };
    let contents = contents.map_err(|cause| error!("cannot read '{name}': {cause}"))?;
    Ok((name, contents))
}

pub fn write(path: &Path, contents: &(impl Contents + ?Sized), streams: &mut Streams) -> Result<()> {
    if path != Path::new("-") {
        return write_all(&[(path, contents)]);
    }
    match contents.write_to(streams.output) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(error!("cannot write the output: {cause}")),
        _ => Ok(()),
    }
}

/// Writes several files. Each is written beside its place first, so that a failure leaves them all as they were.
pub fn write_all(files: &[(&Path, &(impl Contents + ?Sized))]) -> Result<()> {
    let cannot_write = |path: &Path, cause: io::Error| error!("cannot write '{}': {cause}", path.display());
    let staged = files.iter().map(|&(path, contents)| stage(path, contents).map_err(|cause| cannot_write(path, cause)));
    for (staged, &(path, contents)) in staged.collect::<Result<Vec<_>>>()?.into_iter().zip(files) {
        let written = match staged {
            Some(file) => file.persist(path.canonicalize().unwrap_or(path.into())).map(drop).map_err(io::Error::from),
            None => File::create(path).and_then(|mut device| contents.write_to(&mut device)),
        };
        written.map_err(|cause| cannot_write(path, cause))?;
    }
    Ok(())
}

/// `None` for a device or a pipe, such as `/dev/null`, which must not be replaced.
fn stage(path: &Path, contents: &(impl Contents + ?Sized)) -> io::Result<Option<NamedTempFile>> {
    let existing = path.metadata().ok();
    match &existing {
        Some(existing) if existing.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Some(existing) if !existing.is_file() => return Ok(None),
        _ => {}
    }
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let create = |path: &Path| File::create_new(path);
    let mut file = tempfile::Builder::new().make_in(target.parent().unwrap_or(&target), create)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    contents.write_to(&mut file)?;
    Ok(Some(file))
}
