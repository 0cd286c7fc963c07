//! The tables that types, attributes and locations point into.

use crate::attr::{self, Attr, AttrData, Name};
use crate::body::Outline;
use crate::interner::Interner;
use crate::location::{Loc, WrittenLoc};
use crate::source::Source;
use crate::types::{self, TypeData};
use bytes::Bytes;
use foldhash::HashMap;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

const DEFAULTS: usize = 251;

/// Owns what the `Copy` handles of a module stand for. A clone shares the tables, which any thread may add to, and
/// the last one to be dropped frees them.
#[derive(Clone)]
pub struct Context(pub(crate) Arc<Tables>);

pub(crate) struct Tables {
    pub types: Interner<TypeData>,
    pub attrs: Interner<AttrData>,
    /// Those of the ops that the verifier has found to fit their declarations.
    pub sound_outlines: Interner<Outline>,
    pub sources: boxcar::Vec<Source>,
    pub next_position: AtomicU32,
    pub written_locs: boxcar::Vec<WrittenLoc>,
    pub next_distinct: AtomicU32,
    /// Some fields' defaults, each with the address of the function that makes it.
    defaults: [OnceLock<(usize, Attr)>; DEFAULTS],
    resources: Mutex<Resources>,
    notes: Mutex<String>,
}

/// Bytes that are stored beside the IR, such as the data of a `dense_resource`.
#[derive(Clone, Debug)]
pub struct Resource {
    pub alignment: u32,
    pub data: Bytes,
}

impl Resource {
    /// As text has it, in quotes.
    pub(crate) fn spelled(&self) -> String {
        format!(
            "\"0x{}{}\"",
            const_hex::encode_upper(self.alignment.to_le_bytes()),
            const_hex::encode_upper(&self.data)
        )
    }
}

#[derive(Default)]
pub(crate) struct Resources {
    pub blobs: HashMap<Name, Resource>,
    /// Other tools' groups of entries, each a key and a value as they were written.
    pub external: Vec<(String, Vec<(String, String)>)>,
}

impl Context {
    pub fn new() -> Self {
        let cx = Self(Arc::new(Tables {
            types: Interner::new(),
            attrs: Interner::new(),
            sound_outlines: Interner::new(),
            sources: boxcar::Vec::new(),
            next_position: AtomicU32::new(Loc::FIRST_POSITION),
            written_locs: boxcar::Vec::new(),
            next_distinct: AtomicU32::new(0),
            defaults: [const { OnceLock::new() }; DEFAULTS],
            resources: Mutex::default(),
            notes: Mutex::default(),
        }));
        types::intern_constants(&cx);
        attr::intern_constants(&cx);
        cx
    }

    /// What `make` gives. Nearly every op has a default, so they are remembered.
    #[inline]
    pub(crate) fn default_attr(&self, make: fn(&Context) -> Attr) -> Attr {
        let address = make as usize;
        let remembered = &self.0.defaults[address % DEFAULTS];
        match remembered.get() {
            Some(&(maker, attr)) if maker == address => attr,
            _ => {
                let attr = make(self);
                _ = remembered.set((address, attr));
                attr
            }
        }
    }

    pub fn resource(&self, name: Name) -> Option<Resource> {
        self.resources().blobs.get(&name).cloned()
    }

    pub fn set_resource(&self, name: Name, resource: Resource) {
        self.resources().blobs.insert(name, resource);
    }

    /// What the readers have had to tell the user since the last call, such as that a file was upgraded.
    pub fn take_notes(&self) -> String {
        std::mem::take(&mut self.0.notes.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Adds text of a pass to the notes, as it is.
    pub fn report(&self, text: &str) {
        *self.0.notes.lock().unwrap_or_else(PoisonError::into_inner) += text;
    }

    pub(crate) fn note(&self, loc: Loc, message: &str) {
        let place = loc.file_position(self).map(|position| format!("{position}: ")).unwrap_or_default();
        self.report(&format!("{place}note: {message}\n"));
    }

    pub(crate) fn resources(&self) -> MutexGuard<'_, Resources> {
        self.0.resources.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}
