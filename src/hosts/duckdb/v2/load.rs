//! What the pinned file registers: every table function, and a bare name for every view.

use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use anyhow::Result;
use libduckdb_sys::v2::DUCKDB_V2_FUNCTION_PARAMETER_KIND::*;
use libduckdb_sys::v2::DUCKDB_V2_MACRO_FUNCTION_TYPE::*;
use libduckdb_sys::v2::*;

use super::calls::{call, get, guard, own, text};
use super::table;
use super::types::Factory;
use crate::api::{Function, Parameter, Type, panics};
use crate::catalog::{Catalog, views};
use crate::hosts::duckdb::behind_macro;
use crate::hosts::duckdb::hold::HOLD;

/// # Safety
/// `input` must be what DuckDB passes to an extension's entry point.
pub unsafe fn load(input: *const duckdb_v2_extension_input, catalog: Catalog) {
    // SAFETY: by the contract. The extension and the context are valid until this function returns.
    unsafe {
        let input = &*input;
        // The library has one table of functions, which a second build of DuckDB must not replace. The portable file,
        // which users load, says why.
        static FIRST_BUILD: OnceLock<Option<usize>> = OnceLock::new();
        let build = input.get_api.map(|get_api| get_api as usize);
        if *FIRST_BUILD.get_or_init(|| build) != build {
            return;
        }
        if duckdb_rs_extension_api_v2_init(input, "v2.0.0") == Ok(true) {
            guard(input.err, DUCKDB_V2_ERROR::DUCKDB_V2_ERROR_INPUT_INVALID, || {
                panics::install_hook();
                Registry { extension: input.extension, factory: Factory::of(&input.context)? }.add_all(catalog)
            })
        }
    }
}

struct Registry<'a> {
    extension: duckdb_v2_extension_handle,
    factory: Factory<'a>,
}

/// A macro with a bare name.
struct Macro<'a> {
    kind: DUCKDB_V2_MACRO_FUNCTION_TYPE,
    name: &'a str,
    /// Each with its default in SQL, if it has one.
    parameters: Vec<(&'a str, Option<&'a str>)>,
    body: String,
    help: &'a str,
    example: &'a str,
}

impl Registry<'_> {
    fn add_all(&self, catalog: Catalog) -> Result<()> {
        let mut functions = catalog.functions().chain(catalog.helper_functions()).chain([&HOLD]);
        functions.try_for_each(|function| self.add_function(function))?;
        // A bare `report` would take a common word from every user.
        for view in views(catalog).filter(|view| view.relation.variation.is_none()) {
            let name = view.relation.name;
            let options = view.options();
            let defaults = options.iter().map(|option| (option.name, Some(option.default)));
            self.add_macro(Macro {
                kind: DUCKDB_V2_MACRO_FUNCTION_TYPE_TABLE,
                name,
                parameters: [("source", None)].into_iter().chain(defaults).collect(),
                body: view.macro_body(),
                help: view.script.help(),
                example: &view.example(name),
            })?;
        }
        // Only this API can describe a function, and only the other has our scalar functions.
        for (name, usage) in catalog.scalars().filter_map(|scalar| Some((scalar.name, scalar.usage?))) {
            let parameters = usage.parameters.split(['(', ',', ' ', ')']).filter(|word| !word.is_empty());
            self.add_macro(Macro {
                kind: DUCKDB_V2_MACRO_FUNCTION_TYPE_SCALAR,
                name,
                parameters: parameters.map(|name| (name, None)).collect(),
                body: behind_macro(name) + usage.parameters,
                help: usage.help,
                example: usage.example,
            })?;
        }
        Ok(())
    }

    /// No macro may stand in for it: a query could then neither qualify a column by its name nor number its rows.
    fn add_function(&self, function: &'static Function) -> Result<()> {
        // SAFETY: the factory and the extension are alive, and DuckDB copies what it is given.
        unsafe {
            let handle = own!(duckdb_v2_table_function_create(self.factory.raw()), duckdb_v2_table_function_destroy)?;
            call!(duckdb_v2_table_function_set_name(handle.raw(), &text(function.name)))?;
            let signature = get!(duckdb_v2_table_function_get_signature(handle.raw()))?;
            let add = |name, ty: &Type, default, kind| {
                let ty = self.factory.logical_type(ty)?;
                anyhow::Ok(call!(duckdb_v2_function_signature_add_parameter(
                    signature,
                    &text(name),
                    ty.raw(),
                    default,
                    kind
                ))?)
            };
            add("source", &Type::Any, null_mut(), DUCKDB_V2_FUNCTION_PARAMETER_KIND_STANDARD)?;
            for option in function.options {
                let null = self.factory.default("NULL", &(option.ty)())?;
                let kind = if *option == Parameter::PATH {
                    DUCKDB_V2_FUNCTION_PARAMETER_KIND_STANDARD
                } else {
                    DUCKDB_V2_FUNCTION_PARAMETER_KIND_NAMED_ONLY
                };
                add(option.name, &(option.ty)(), null.raw(), kind)?;
            }
            describe(get!(duckdb_v2_table_function_get_docs(handle.raw()))?, function.help, function.example)?;
            table::implement(&handle, function)?;
            Ok(call!(duckdb_v2_extension_register_table_function(self.extension, handle.raw()))?)
        }
    }

    fn add_macro(&self, Macro { kind, name, parameters, body, help, example }: Macro) -> Result<()> {
        // SAFETY: the factory and the extension are alive, and DuckDB copies what it is given.
        unsafe {
            let handle =
                own!(duckdb_v2_macro_function_create(self.factory.raw(), kind), duckdb_v2_macro_function_destroy)?;
            call!(duckdb_v2_macro_function_set_name(handle.raw(), &text(name)))?;
            call!(duckdb_v2_macro_function_set_body(handle.raw(), &text(&body)))?;
            let signature = get!(duckdb_v2_macro_function_get_signature(handle.raw()))?;
            let any = self.factory.logical_type(&Type::Any)?;
            for (name, default) in parameters {
                let default = default.map(|sql| self.factory.default(sql, &Type::Text)).transpose()?;
                let default = default.as_ref().map_or(null_mut(), |value| value.raw());
                let kind = DUCKDB_V2_FUNCTION_PARAMETER_KIND_STANDARD;
                call!(duckdb_v2_function_signature_add_parameter(signature, &text(name), any.raw(), default, kind))?;
            }
            describe(get!(duckdb_v2_macro_function_get_docs(handle.raw()))?, help, example)?;
            Ok(call!(duckdb_v2_extension_register_macro_function(self.extension, handle.raw()))?)
        }
    }
}

/// # Safety
/// `docs` must be those of a function that is alive.
unsafe fn describe(docs: duckdb_v2_function_docs_handle, help: &str, example: &str) -> Result<()> {
    // SAFETY: by the contract. DuckDB copies what it is given.
    unsafe {
        call!(duckdb_v2_function_docs_set_description(docs, &text(help)))?;
        call!(duckdb_v2_function_docs_add_example(docs, null(), &text(example)))?;
        Ok(call!(duckdb_v2_function_docs_add_category(docs, &text("iter_expand")))?)
    }
}
