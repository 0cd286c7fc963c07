//! The C library. `include/terrace.h` documents it, and states what each `unsafe` here relies on: a pointer is null or else
//! valid.

#![allow(unsafe_code)]

mod boundary;
mod calls;
mod modules;
