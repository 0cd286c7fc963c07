//! `memref`.

mod access;
mod allocation;
mod views;

pub(super) use access::keep_hints;
#[cfg(feature = "gpu")]
pub(super) use {access::is_contiguous, allocation::in_space};

use super::Patterns;
use terrace_dialects::memref;
use terrace_rewrite::{Pattern, patterns};

pub(super) const PATTERNS: &[Patterns] = &[access::PATTERNS, allocation::PATTERNS, views::PATTERNS];

/// The views that are lowered by way of their offsets, sizes and strides.
pub(super) const VIEWS: &[Pattern] =
    patterns![memref::SubView | memref::CollapseShape | memref::ExpandShape => memref::expand_view];
