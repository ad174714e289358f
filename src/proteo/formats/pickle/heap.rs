//! The objects of a pickle. They refer to each other and to the file's bytes by position, so any may be shared.

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::api::limits;
use crate::files::Allowance;

#[derive(Clone, Copy)]
pub enum Object {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// The start and the length in the file.
    Text(usize, u32),
    Bytes(usize, u32),
    /// An integer of over 64 bits, lowest byte first.
    Wide(usize, u32),
    /// The start and the length in `Heap::items`.
    Tuple(usize, u32),
    /// What can change after it is made, by its position in `Heap::nodes`.
    Node(usize),
}

pub enum Node {
    List(Vec<Object>),
    /// Keys and values in turn.
    Dict(Vec<Object>),
    /// A class or a function, with its module.
    Global(String),
    /// What calling `callee` would have made, and the state that it would then have been given.
    Call {
        callee: Object,
        arguments: Object,
        state: Object,
    },
}

#[derive(Default)]
pub struct Heap {
    pub bytes: Vec<u8>,
    pub items: Vec<Object>,
    pub nodes: Vec<Node>,
}

/// A call, by the last part of its callee's name: modules move from one version of a library to the next.
#[derive(Clone, Copy)]
pub struct Made<'a> {
    pub name: &'a str,
    pub arguments: &'a [Object],
    pub state: Object,
}

impl Made<'_> {
    pub fn argument(&self, index: usize) -> Result<Object> {
        self.arguments.get(index).copied().with_context(|| format!("{} lacks an argument", self.name))
    }
}

impl Heap {
    pub fn node(&self, object: Object) -> Option<&Node> {
        if let Object::Node(node) = object { self.nodes.get(node) } else { None }
    }

    /// Of a tuple or a list.
    pub fn sequence(&self, object: Object) -> Option<&[Object]> {
        match (object, self.node(object)) {
            (Object::Tuple(start, length), _) => Some(&self.items[start..][..length as usize]),
            (_, Some(Node::List(items))) => Some(items),
            _ => None,
        }
    }

    pub fn items(&self, object: Object) -> Result<&[Object]> {
        self.sequence(object).ok_or_else(|| self.unexpected(object))
    }

    pub fn item(&self, object: Object, index: usize) -> Result<Object> {
        self.items(object)?.get(index).copied().context("a tuple is too short")
    }

    pub fn text(&self, object: Object) -> Result<&str> {
        let Object::Text(start, length) = object else { return Err(self.unexpected(object)) };
        Ok(str::from_utf8(&self.bytes[start..][..length as usize])?)
    }

    pub fn int(&self, object: Object) -> Result<i64> {
        if let Object::Int(int) = object { Ok(int) } else { Err(self.unexpected(object)) }
    }

    /// Protocol 2 has no bytes, so it makes them from text.
    pub fn binary(&self, object: Object) -> Result<std::borrow::Cow<'_, [u8]>> {
        if let Object::Bytes(start, length) = object {
            return Ok(self.bytes[start..][..length as usize].into());
        }
        match self.made(object)? {
            Made { name: "encode", arguments: &[text, _], .. } => {
                Ok(self.text(text)?.chars().map(|c| c as u8).collect())
            }
            Made { name: "bytes" | "bytearray", arguments: [], .. } => Ok([][..].into()),
            Made { name: "bytearray", arguments: &[inner], .. } => self.binary(inner),
            _ => Err(self.unexpected(object)),
        }
    }

    /// The first of these keys that a dictionary has.
    pub fn entry(&self, dictionary: Object, keys: &[&str]) -> Result<Object> {
        let Some(Node::Dict(entries)) = self.node(dictionary) else { return Err(self.unexpected(dictionary)) };
        let found = entries.chunks_exact(2).find(|entry| self.text(entry[0]).is_ok_and(|key| keys.contains(&key)));
        found.map(|entry| entry[1]).with_context(|| format!("an object lacks its {}", keys[0]))
    }

    pub fn name(&self, object: Object) -> Option<&str> {
        if let Node::Global(name) = self.node(object)? { name.rsplit('.').next() } else { None }
    }

    pub fn made(&self, object: Object) -> Result<Made<'_>> {
        let Some(&Node::Call { callee, arguments, state }) = self.node(object) else {
            return Err(self.unexpected(object));
        };
        Ok(Made {
            name: self.name(callee).ok_or_else(|| self.unexpected(callee))?,
            arguments: self.items(arguments)?,
            state,
        })
    }

    /// What Python calls an object's type.
    pub fn describe(&self, object: Object) -> &str {
        match (object, self.node(object)) {
            (_, Some(Node::List(_))) => "list",
            (_, Some(Node::Dict(_))) => "dict",
            (_, Some(Node::Global(name))) => name,
            (_, Some(Node::Call { callee, .. })) => self.name(*callee).unwrap_or("object"),
            (Object::Tuple(..), _) => "tuple",
            (Object::Text(..), _) => "str",
            (Object::Bytes(..), _) => "bytes",
            (Object::Int(_) | Object::Wide(..) | Object::Float(_) | Object::Bool(_), _) => "number",
            _ => "None",
        }
    }

    pub fn unexpected(&self, object: Object) -> anyhow::Error {
        anyhow!("it holds a {} where a table of runs has none", self.describe(object))
    }

    /// Walks an object as if nothing were shared. Whatever passes can be walked again by plain recursion.
    pub fn weigh(&self, object: Object, depth: usize, allowance: &mut Allowance) -> Result<()> {
        let call;
        let parts = match (object, self.node(object)) {
            (Object::Text(_, length) | Object::Bytes(_, length), _) => return allowance.spend(length.into()),
            (_, Some(Node::Dict(entries))) => entries,
            (_, Some(&Node::Call { callee, arguments, state })) => {
                call = [callee, arguments, state];
                &call[..]
            }
            _ => self.sequence(object).unwrap_or_default(),
        };
        ensure!(depth < limits::NESTING, "it is nested past the limit of {} levels, or holds itself", limits::NESTING);
        allowance.spend(size_of_val(parts) as u64)?;
        let mut heavy = parts.iter().filter(|part| !matches!(part, Object::Float(_) | Object::Int(_)));
        heavy.try_for_each(|&part| self.weigh(part, depth + 1, allowance))
    }

    /// Nothing is ever called. All the same, a pickle that names anything else was not made by saving a table.
    pub fn global(module: &str, name: &str) -> Result<Node> {
        let within =
            |prefix: &str| module.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        let is_class = name.starts_with(|c: char| c.is_ascii_uppercase());
        let is_needed = match module {
            "builtins" | "__builtin__" => {
                ["slice", "bytes", "bytearray", "set", "frozenset", "range", "xrange", "object", "complex"]
                    .contains(&name)
            }
            "_codecs" => name == "encode",
            "numpy" => name == "dtype" || name == "ndarray",
            "numpy.ma" | "numpy.ma.core" => ["_mareconstruct", "MaskedArray", "MaskedConstant"].contains(&name),
            "datetime" | "decimal" | "zoneinfo" | "pytz" | "dateutil.tz.tz" => true,
            "pyarrow.lib" => {
                is_class
                    || [
                        "_restore_array",
                        "py_buffer",
                        "type_for_alias",
                        "chunked_array",
                        "field",
                        "list_",
                        "large_list",
                        "timestamp",
                    ]
                    .contains(&name)
            }
            _ if within("numpy") => ["_reconstruct", "scalar", "_frombuffer"].contains(&name),
            _ => within("pandas") && (is_class || ["unpickle", "_new_"].iter().any(|part| name.contains(part))),
        };
        // A time zone of `zoneinfo` is made by one of its class's methods.
        if !is_needed && name != "getattr" {
            bail!(
                "it names {}, which a table of runs does not need; nothing in it was run",
                crate::api::quoted(&format!("{module}.{name}"))
            );
        }
        Ok(Node::Global(format!("{module}.{name}")))
    }
}
