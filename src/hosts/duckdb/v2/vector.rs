//! A vector under the v2 API.

use anyhow::Result;
use libduckdb_sys::v2::*;

use super::calls::{call, get};
use crate::hosts::duckdb::output::{Pair, Vector, string_entry};

pub struct SizedVector(duckdb_v2_vector_handle);

impl SizedVector {
    /// # Safety
    /// `raw` must be a flat vector that outlives the result, and nothing may point into it.
    pub unsafe fn new(raw: duckdb_v2_vector_handle, rows: usize) -> Result<Self> {
        // SAFETY: by the contract.
        unsafe { call!(duckdb_v2_vector_set_size(raw, rows as idx_t)) }?;
        Ok(SizedVector(raw))
    }
}

// SAFETY: the pointers are those that DuckDB gives for the vector.
unsafe impl Vector for SizedVector {
    fn data(&self) -> Result<*mut u8> {
        // SAFETY: the vector is alive.
        Ok(unsafe { get!(duckdb_v2_vector_get_data_mutable(self.0)) }?.cast())
    }

    fn validity(&self) -> Result<*mut u64> {
        // SAFETY: the vector is alive.
        Ok(unsafe { get!(duckdb_v2_vector_flat_get_validity_mutable(self.0)) }?)
    }

    /// A long string's entry holds its first four bytes and its address.
    unsafe fn keep(&self, _: usize, bytes: &[u8]) -> Result<Pair> {
        // SAFETY: by the contract. The arena gives room for all of the bytes.
        unsafe {
            let arena = get!(duckdb_v2_vector_get_arena(self.0))?;
            let kept = get!(duckdb_v2_arena_allocate(arena, bytes.len() as idx_t))?;
            kept.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            Ok([string_entry(bytes.len() as u32, bytes)[0], kept as u64])
        }
    }

    unsafe fn grow(&self, more: usize) -> Result<(Self, usize)> {
        // SAFETY: by the contract. A list's elements are its one child.
        unsafe {
            let child = get!(duckdb_v2_vector_get_child(self.0, 0))?;
            let start = get!(duckdb_v2_vector_get_size(child))? as usize;
            Ok((SizedVector::new(child, start + more)?, start))
        }
    }

    unsafe fn field(&self, index: usize) -> Result<Self> {
        // SAFETY: by the contract.
        Ok(SizedVector(unsafe { get!(duckdb_v2_vector_get_child(self.0, index as idx_t)) }?))
    }
}
