//! A vector under the v1 API.
//!
//! The functions that allocate throw a C++ exception at `memory_limit`. `libduckdb-sys` declares that nothing unwinds,
//! so they are called through pointers of our own, from callbacks that let the exception pass on to DuckDB.

use std::ffi::c_char;
use std::mem::transmute;
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use libduckdb_sys::*;

use crate::hosts::duckdb::output::{Pair, Vector};

type Resize = unsafe extern "C-unwind" fn(duckdb_vector, idx_t) -> duckdb_state;
type Assign = unsafe extern "C-unwind" fn(duckdb_vector, idx_t, *const c_char, idx_t);
type Unshare = unsafe extern "C-unwind" fn(duckdb_vector);

struct Throwing {
    reserve: Resize,
    set_size: Resize,
    assign_string: Assign,
    make_mask_writable: Unshare,
}

static THROWING: OnceLock<Throwing> = OnceLock::new();

/// # Safety
/// `api` must be DuckDB's table of functions. It is not read past what version 1.5.6 has.
pub unsafe fn take_functions(api: *const duckdb_ext_api_v1) -> Result<()> {
    macro_rules! unwinding {
        ($name:ident as $ty:ty) => {
            transmute::<*const (), $ty>((*api).$name.context(stringify!($name))? as *const ())
        };
    }
    // SAFETY: by the contract. Each type is that of the function, but for the permission to unwind.
    let functions = unsafe {
        Throwing {
            reserve: unwinding!(duckdb_list_vector_reserve as Resize),
            set_size: unwinding!(duckdb_list_vector_set_size as Resize),
            assign_string: unwinding!(duckdb_vector_assign_string_element_len as Assign),
            make_mask_writable: unwinding!(duckdb_vector_ensure_validity_writable as Unshare),
        }
    };
    THROWING.get_or_init(|| functions);
    Ok(())
}

fn throwing() -> Result<&'static Throwing> {
    THROWING.get().context("the extension is not loaded")
}

pub struct FlatVector(duckdb_vector);

impl FlatVector {
    /// # Safety
    /// `raw` must be a flat vector that outlives the result. No panic guard may lie between its user and DuckDB.
    pub unsafe fn new(raw: duckdb_vector) -> Self {
        FlatVector(raw)
    }
}

// SAFETY: the pointers are those that DuckDB gives for the vector.
unsafe impl Vector for FlatVector {
    fn data(&self) -> Result<*mut u8> {
        // SAFETY: the vector is alive.
        Ok(unsafe { duckdb_vector_get_data(self.0) }.cast())
    }

    fn validity(&self) -> Result<*mut u64> {
        // SAFETY: the vector is alive.
        unsafe {
            (throwing()?.make_mask_writable)(self.0);
            Ok(duckdb_vector_get_validity(self.0))
        }
    }

    unsafe fn keep(&self, row: usize, bytes: &[u8]) -> Result<Pair> {
        // SAFETY: by the contract. DuckDB copies the bytes.
        unsafe {
            (throwing()?.assign_string)(self.0, row as idx_t, bytes.as_ptr().cast(), bytes.len() as idx_t);
            Ok(*self.data()?.cast::<Pair>().add(row))
        }
    }

    unsafe fn grow(&self, more: usize) -> Result<(Self, usize)> {
        // SAFETY: by the contract. Reserving may move the child's data, so the child is fetched afterwards.
        unsafe {
            let start = duckdb_list_vector_get_size(self.0);
            for resize in [throwing()?.reserve, throwing()?.set_size] {
                ensure!(
                    resize(self.0, start + more as idx_t) == DuckDBSuccess,
                    "Out of Memory for {more} list elements"
                );
            }
            Ok((FlatVector(duckdb_list_vector_get_child(self.0)), start as usize))
        }
    }

    unsafe fn field(&self, index: usize) -> Result<Self> {
        // SAFETY: by the contract.
        Ok(FlatVector(unsafe { duckdb_struct_vector_get_child(self.0, index as idx_t) }))
    }
}
