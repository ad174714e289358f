//! The form in which a query wants the values at one place: a type, with the names that the files have for its fields.

use std::sync::Arc;

use foldhash::HashSet;

use crate::api::Type;

#[derive(Clone)]
pub enum Form {
    /// Its values are only counted.
    Unread,
    Leaf(Type),
    Struct(Vec<FormField>),
    List(Box<Form>),
    /// Its keys and its values.
    Map(Box<[Form; 2]>),
}

#[derive(Clone)]
pub struct FormField {
    pub spellings: Spellings,
    pub form: Form,
}

/// The names of one field, such as `loss` and `Loss`. There is at least one.
#[derive(Clone, PartialEq)]
pub struct Spellings(Arc<[Arc<str>]>);

impl Spellings {
    pub fn of(name: &Arc<str>) -> Self {
        Spellings(Arc::new([name.clone()]))
    }

    pub fn with(&self, name: &Arc<str>) -> Self {
        Spellings(self.0.iter().chain([name]).cloned().collect())
    }

    pub fn first(&self) -> &str {
        &self.0[0]
    }

    pub fn all(&self) -> &[Arc<str>] {
        &self.0
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|own| **own == *name)
    }
}

impl Form {
    pub fn ty(&self) -> Type {
        match self {
            Form::Unread => Type::Text,
            Form::Leaf(ty) => ty.clone(),
            Form::List(item) => item.ty().list(),
            Form::Map(parts) => Type::map(parts[0].ty(), parts[1].ty()),
            Form::Struct(fields) => {
                let mut taken = HashSet::default();
                let typed = |field: &FormField| (free_name(field.spellings.first(), &mut taken), field.form.ty());
                Type::Struct(fields.iter().map(typed).collect())
            }
        }
    }

    pub fn leaves(&self) -> usize {
        match self {
            Form::Unread | Form::Leaf(_) => 1,
            Form::List(item) => item.leaves(),
            Form::Map(parts) => parts.iter().map(Form::leaves).sum(),
            Form::Struct(fields) => fields.iter().map(|field| field.form.leaves()).sum(),
        }
    }
}

/// A struct cannot have both `t` and `T`. As in `read_parquet`, the second becomes `T_1`.
fn free_name(name: &str, taken: &mut HashSet<String>) -> String {
    let mut free = name.to_owned();
    let mut number = 0;
    while free.is_empty() || !taken.insert(free.to_lowercase()) {
        number += 1;
        free = format!("{name}_{number}");
    }
    free
}
