//! A path, followed through a shape: the levels that it expands, and the columns of each.

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashSet;

use super::path::{PathStep, extended, written};
use super::route::{BARE, Route, Step};
use super::shape::Shape;
use crate::api::{Type, limits};

pub struct ColumnPlan {
    pub columns: Vec<PlannedColumn>,
    /// What the last level expands: one list, or those in braces. For the records themselves it has no steps.
    pub branches: Vec<Branch>,
}

pub struct Branch {
    pub name: String,
    pub steps: Vec<Step>,
}

pub struct PlannedColumn {
    pub name: String,
    pub ty: Type,
    /// 0 for the records.
    pub level: usize,
    pub content: Filling,
    /// The name of its level, which goes in front of its own where that is taken.
    prefix: String,
}

pub enum Filling {
    /// Each item's position in its list.
    Index,
    /// What a route leads to. In the last level, it lies in this branch.
    Found(Route, usize),
    Filename,
}

/// The error for a path that the records do not have. Its reader should be shown those that they do.
#[derive(Debug)]
pub struct NoSuchPath(pub String);

impl std::fmt::Display for NoSuchPath {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

/// Where a path has led so far.
#[derive(Clone)]
pub struct Place {
    pub shape: Shape,
    pub steps: Vec<Step>,
    pub path: String,
}

impl Place {
    pub fn of_records(shape: Shape) -> Self {
        Place { shape, steps: Vec::new(), path: String::new() }
    }

    fn then(&self, step: Step, shape: Shape, path: String) -> Self {
        Place { shape, steps: [&self.steps[..], &[step]].concat(), path }
    }

    pub fn field(&self, name: &str, shape: &Shape) -> Self {
        self.then(Step::Field(name.to_owned()), shape.clone(), extended(&self.path, &written(name)))
    }

    pub fn items(&self) -> Result<Self> {
        Ok(self.then(Step::Items, self.shape.as_items(&self.path)?, self.path.clone()))
    }

    /// The shape of the keys, and the place of the values. What stands where others have an object is one of those.
    pub fn entries(&self) -> Result<(Shape, Self)> {
        let [keys, mut values] = self.shape.as_entries(&self.path)?;
        let path = extended(&self.path, "*");
        values.unite(self.shape.without_objects(), &path)?;
        Ok((keys, self.then(Step::Values(values.ty()), values, path)))
    }

    fn named(&self, name: &str) -> Result<(String, Self)> {
        let within = if self.path.is_empty() { "the records have".into() } else { format!("{} has", self.path) };
        ensure!(self.shape.entries.is_none(), NoSuchPath(format!("{within} keys that are data; expand them with *")));
        let found = self.shape.fields.as_ref().and_then(|fields| fields.find(name));
        let (name, shape) = found.with_context(|| NoSuchPath(format!("{within} no field {}", written(name))))?;
        Ok((name.clone(), self.field(name, shape)))
    }
}

struct Planner {
    columns: Vec<PlannedColumn>,
    /// The items of the current level, its number and its name.
    items: Place,
    level: usize,
    level_name: String,
}

pub fn plan(records: Shape, path: &[PathStep], has_filename: bool) -> Result<ColumnPlan> {
    let mut planner =
        Planner { columns: Vec::new(), items: Place::of_records(records), level: 0, level_name: "record".into() };
    planner.add_index();
    let branches = planner.follow(path)?;
    if has_filename {
        planner.add("filename".into(), Type::Text, Filling::Filename);
    }
    settle_names(&mut planner.columns);
    Ok(ColumnPlan { columns: planner.columns, branches })
}

impl Planner {
    fn follow(&mut self, path: &[PathStep]) -> Result<Vec<Branch>> {
        let mut place = self.items.clone();
        let mut last_name = "item".to_owned();
        // Records that are lists have no name by which a path could enter them.
        let are_lists = place.shape.items.is_some() && !path.is_empty();
        if are_lists {
            place = self.expand_lists(place, &last_name)?;
        }
        for (position, step) in path.iter().enumerate() {
            match step {
                PathStep::Name(name) => {
                    (last_name, place) = place.named(name)?;
                    // A field that is always NULL may as well be a list.
                    if place.shape.sorts() == 0 && position + 1 == path.len() {
                        place.shape.items = Some(Box::default());
                    }
                }
                PathStep::Keys if are_lists && path.len() == 1 && !place.shape.has_objects() => {}
                PathStep::Keys => place = self.expand_keys(&place, &last_name)?,
                PathStep::Siblings(names) => return self.expand_siblings(&place, names, &last_name),
            }
            place = self.expand_lists(place, &last_name)?;
        }
        if place.steps != self.items.steps {
            let advice =
                if place.shape.has_objects() { format!("; {}.* expands its keys", place.path) } else { String::new() };
            bail!(NoSuchPath(format!("{} is not a list{advice}", place.path)));
        }
        self.add_fields(&place, None, &Parts::Innermost(0))?;
        Ok(vec![Branch { name: last_name, steps: place.steps }])
    }

    /// All the way down, if it holds lists of lists.
    fn expand_lists(&mut self, mut place: Place, name: &str) -> Result<Place> {
        while place.shape.items.is_some() {
            let items = place.items()?;
            self.open_level(&[&place], items.clone(), name)?;
            self.add_index();
            place = items;
        }
        Ok(place)
    }

    fn expand_keys(&mut self, place: &Place, name: &str) -> Result<Place> {
        let is_possible = place.shape.has_objects() || place.shape.sorts() == 0;
        ensure!(is_possible, NoSuchPath(format!("{} has no keys for * to expand", place.path)));
        let (keys, values) = place.entries()?;
        self.open_level(&[place], values.clone(), name)?;
        let route = Route { steps: [&place.steps[..], &[Step::Keys]].concat(), ty: Some(keys.ty()) };
        self.add(format!("{name}_key"), keys.ty(), Filling::Found(route, 0));
        Ok(values)
    }

    fn expand_siblings(&mut self, place: &Place, names: &[String], name: &str) -> Result<Vec<Branch>> {
        let mut lists: Vec<(String, Place)> = names.iter().map(|name| place.named(name)).collect::<Result<_>>()?;
        if names.is_empty() {
            let fields = place.shape.fields.iter().flat_map(|fields| &fields.all);
            let with_lists = fields.filter(|(_, shape)| shape.items.is_some());
            lists.extend(with_lists.map(|(name, shape)| (name.clone(), place.field(name, shape))));
        }
        ensure!(!lists.is_empty(), NoSuchPath("{*} finds no lists there".into()));
        self.open_level(&lists.iter().map(|(_, list)| list).collect::<Vec<_>>(), place.clone(), name)?;
        self.add_index();
        let mut branches: Vec<Branch> = Vec::new();
        for (name, list) in lists {
            let is_list = list.shape.items.is_some() || list.shape.sorts() == 0;
            ensure!(is_list, NoSuchPath(format!("{} is not a list", list.path)));
            ensure!(branches.iter().all(|other| other.name != name), "{} is named twice", list.path);
            let items = list.items()?;
            self.add_fields(&items, Some(&name), &Parts::Innermost(branches.len()))?;
            branches.push(Branch { name, steps: items.steps });
        }
        Ok(branches)
    }

    /// Gives the current level its columns, without what is `expanded`, and starts the next.
    fn open_level(&mut self, expanded: &[&Place], items: Place, name: &str) -> Result<()> {
        let parent = std::mem::replace(&mut self.items, items);
        self.add_fields(&parent, None, &Parts::OfParent(expanded))?;
        self.level += 1;
        self.level_name = name.to_owned();
        Ok(())
    }

    /// `name` is that of the place within its level's item, and `None` for the item itself.
    fn add_fields(&mut self, place: &Place, name: Option<&str>, parts: &Parts) -> Result<()> {
        let shape = &place.shape;
        let (branch, expanded) = match parts {
            Parts::Innermost(branch) => (*branch, &[][..]),
            Parts::OfParent(expanded) => (0, *expanded),
        };
        if expanded.iter().any(|other| other.steps == place.steps) {
            return Ok(());
        }
        let too_wide = || too_many_columns(&extended(&place.path, "*"));
        ensure!(!shape.is_too_wide(), too_wide());
        let is_on_path = expanded.iter().any(|other| other.steps.starts_with(&place.steps));
        if let Some(fields) = shape.fields.as_ref().filter(|_| shape.sorts() == 1 || is_on_path) {
            if shape.sorts() > 1 {
                self.add_fields(&place.field(BARE, &shape.without_objects()), name, parts)?;
            }
            for (field, shape) in &fields.all {
                let name = name.map_or(field.clone(), |name| format!("{name}_{field}"));
                self.add_fields(&place.field(field, shape), Some(&name), parts)?;
                ensure!(self.columns.len() <= limits::COLUMNS, too_wide());
            }
            return Ok(());
        }
        let ty = shape.ty();
        if matches!(parts, Parts::OfParent(_)) && matches!(ty, Type::List(_) | Type::Map(_)) {
            return Ok(());
        }
        let route = Route { steps: place.steps.clone(), ty: Some(ty.clone()) };
        self.add(name.unwrap_or(&self.level_name).to_owned(), ty, Filling::Found(route, branch));
        Ok(())
    }

    fn add_index(&mut self) {
        let name = format!("{}_idx", self.level_name);
        self.add(name, Type::BigInt, Filling::Index);
    }

    fn add(&mut self, name: String, ty: Type, content: Filling) {
        self.columns.push(PlannedColumn { name, ty, level: self.level, content, prefix: self.level_name.clone() });
    }
}

/// Which parts of an item become columns.
enum Parts<'a> {
    /// All of them, in this branch.
    Innermost(usize),
    /// Not its lists and maps, nor what the next level expands.
    OfParent(&'a [&'a Place]),
}

fn too_many_columns(path: &str) -> String {
    format!(
        "it would have more columns than the limit of {}. If keys are data, expand them with *, as in {path}",
        limits::COLUMNS
    )
}

impl PlannedColumn {
    fn is_index(&self) -> bool {
        match &self.content {
            Filling::Found(route, _) => route.steps.last() == Some(&Step::Keys),
            Filling::Index | Filling::Filename => true,
        }
    }
}

/// SQL takes names in any case for one. Indexes keep theirs, and then the fields from the innermost level outwards.
fn settle_names(columns: &mut [PlannedColumn]) {
    let mut taken = HashSet::default();
    let mut claim = |name: &str| !name.is_empty() && taken.insert(name.to_lowercase());
    for index in columns.iter_mut().filter(|column| column.is_index()) {
        let numbered = (2..).map(|number| format!("{}{number}", index.name));
        index.name = [index.name.clone()].into_iter().chain(numbered).find(|name| claim(name)).unwrap_or_default();
    }
    let mut fields: Vec<&mut PlannedColumn> = columns.iter_mut().filter(|column| !column.is_index()).collect();
    fields.sort_by_key(|field| std::cmp::Reverse(field.level));
    fields.retain(|field| !claim(&field.name));
    for field in fields {
        field.name = format!("{}_{}", field.prefix, field.name);
        while !claim(&field.name) {
            field.name.push('_');
        }
    }
}
