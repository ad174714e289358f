//! A path, followed through a shape: the levels that it expands, and the columns of each.

use std::cmp::Reverse;
use std::ops::Range;

use anyhow::{Result, bail, ensure};
use foldhash::HashSet;

use super::form::Form;
use super::names::{Filling, PlannedColumn, settle_names};
use super::path::{PathStep, extended};
use super::place::{NoSuchPath, Place};
use super::route::{Route, Step};
use super::shape::Shape;
use crate::api::{Type, limits, quote};

pub struct ColumnPlan {
    pub columns: Vec<PlannedColumn>,
    /// What the last level expands: one list, or those in braces. For the records themselves it has no steps.
    pub branches: Vec<Branch>,
}

pub struct Branch {
    pub name: String,
    pub steps: Vec<Step>,
}

/// What decides the columns, besides the records and the path.
pub struct ColumnChoices {
    pub keep: Vec<String>,
    pub has_full_names: bool,
    pub has_filename: bool,
    /// The name and the shape of the level that the files beside make.
    pub beside: Option<(String, Shape)>,
    pub partitions: Vec<(String, Type)>,
}

struct Planner<'a> {
    choices: &'a ColumnChoices,
    /// The objects that are kept whole so that the table fits, by the name of their level and their path.
    too_wide: &'a HashSet<(String, String)>,
    columns: Vec<PlannedColumn>,
    flattened: Vec<Flattened>,
    /// The names in `keep` that were met.
    kept: HashSet<&'a str>,
    /// The items of the current level, its number and its name.
    items: Place,
    level: usize,
    level_name: String,
}

/// An object off the path, whose fields have become these columns.
struct Flattened {
    key: (String, String),
    fields: usize,
    columns: Range<usize>,
}

/// Which parts of an item become columns.
enum Parts<'a> {
    /// All of them, in this branch.
    Innermost(usize),
    /// Not its lists and maps, nor what the next level expands.
    OfParent(&'a [&'a Place]),
    /// Not its lists and maps.
    Beside,
}

pub fn plan(records: &Shape, path: &[PathStep], choices: &ColumnChoices) -> Result<ColumnPlan> {
    let none = HashSet::default();
    let mut planner = Planner::new(records, choices, &none);
    let mut branches = planner.add_all(path)?;
    let too_wide;
    if planner.columns.len() > limits::COLUMNS {
        too_wide = widest(std::mem::take(&mut planner.flattened), planner.columns.len());
        planner = Planner::new(records, choices, &too_wide);
        branches = planner.add_all(path)?;
    } else if let Some(name) = choices.keep.iter().find(|name| !planner.kept.contains(name.as_str())) {
        bail!("keep names {}, which is no field beside the path or at its end", quote::text(name));
    }
    ensure!(
        planner.columns.len() <= limits::COLUMNS,
        "it would have more columns than the limit of {}. If keys are data, expand them with *, as in {}",
        limits::COLUMNS,
        extended(&planner.items.path, "*")
    );
    settle_names(&mut planner.columns);
    Ok(ColumnPlan { columns: planner.columns, branches })
}

/// The objects with the most fields, as many as must be kept whole for `count` columns to shrink to the limit.
fn widest(mut objects: Vec<Flattened>, mut count: usize) -> HashSet<(String, String)> {
    objects.sort_by_key(|object| Reverse(object.fields));
    let mut is_gone = vec![false; count];
    let mut chosen = HashSet::default();
    for object in objects {
        if count <= limits::COLUMNS {
            break;
        }
        // The first of its columns stands for the whole object.
        for column in object.columns.skip(1) {
            count -= usize::from(!is_gone[column]);
            is_gone[column] = true;
        }
        chosen.insert(object.key);
    }
    chosen
}

impl<'a> Planner<'a> {
    fn new(records: &Shape, choices: &'a ColumnChoices, too_wide: &'a HashSet<(String, String)>) -> Self {
        Planner {
            choices,
            too_wide,
            columns: Vec::new(),
            flattened: Vec::new(),
            kept: HashSet::default(),
            items: Place::of_records(records.clone()),
            level: 0,
            level_name: "record".into(),
        }
    }

    fn add_all(&mut self, path: &[PathStep]) -> Result<Vec<Branch>> {
        self.add_index();
        if let Some((name, shape)) = &self.choices.beside {
            let of_records = std::mem::replace(&mut self.level_name, name.clone());
            self.add_fields(&Place::of_records(shape.clone()), None, &Parts::Beside);
            self.level_name = of_records;
        }
        let branches = self.follow(path)?;
        (self.level, self.level_name) = (0, "partition".into());
        if self.choices.has_filename {
            self.add("filename".into(), Type::Text, Filling::Filename);
        }
        for (name, ty) in &self.choices.partitions {
            self.add(name.clone(), ty.clone(), Filling::Partition(name.clone()));
        }
        Ok(branches)
    }

    fn follow(&mut self, path: &[PathStep]) -> Result<Vec<Branch>> {
        let mut place = self.items.clone();
        let mut last_name = "item".to_owned();
        // Records that are lists have no name by which a path could enter them.
        let are_lists = place.shape.items.is_some() && !path.is_empty();
        if are_lists {
            place = self.expand_lists(place, &last_name);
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
            place = self.expand_lists(place, &last_name);
        }
        if place.steps != self.items.steps {
            let advice =
                if place.shape.has_objects() { format!("; {}.* expands its keys", place.path) } else { String::new() };
            bail!(NoSuchPath(format!("{} is not a list{advice}", place.path)));
        }
        self.add_fields(&place, None, &Parts::Innermost(0));
        Ok(vec![Branch { name: last_name, steps: place.steps }])
    }

    /// All the way down, if it holds lists of lists.
    fn expand_lists(&mut self, mut place: Place, name: &str) -> Place {
        while place.shape.items.is_some() {
            let items = place.items();
            self.open_level(&[&place], items.clone(), name);
            self.add_index();
            place = items;
        }
        place
    }

    fn expand_keys(&mut self, place: &Place, name: &str) -> Result<Place> {
        let is_possible = place.shape.has_objects() || place.shape.sorts() == 0;
        ensure!(is_possible, NoSuchPath(format!("{} has no keys for * to expand", place.path)));
        let (keys, values) = place.entries();
        self.open_level(&[place], values.clone(), name);
        let route = Route { steps: [&place.steps[..], &[Step::Keys]].concat(), form: keys.form() };
        self.add(format!("{name}_key"), route.form.ty(), Filling::Found(route, 0));
        Ok(values)
    }

    fn expand_siblings(&mut self, place: &Place, names: &[String], name: &str) -> Result<Vec<Branch>> {
        let mut lists: Vec<(String, Place)> = names.iter().map(|name| place.named(name)).collect::<Result<_>>()?;
        if names.is_empty() {
            lists.extend(place.fields().filter(|(_, field)| field.shape.items.is_some()));
        }
        ensure!(!lists.is_empty(), NoSuchPath("{*} finds no lists there".into()));
        self.open_level(&lists.iter().map(|(_, list)| list).collect::<Vec<_>>(), place.clone(), name);
        self.add_index();
        let mut branches: Vec<Branch> = Vec::new();
        for (name, list) in lists {
            let is_list = list.shape.items.is_some() || list.shape.sorts() == 0;
            ensure!(is_list, NoSuchPath(format!("{} is not a list", list.path)));
            ensure!(branches.iter().all(|other| other.name != name), "{} is named twice", list.path);
            let items = list.items();
            self.add_fields(&items, Some(&name), &Parts::Innermost(branches.len()));
            branches.push(Branch { name, steps: items.steps });
        }
        Ok(branches)
    }

    /// Gives the current level its columns, without what is `expanded`, and starts the next.
    fn open_level(&mut self, expanded: &[&Place], items: Place, name: &str) {
        let parent = std::mem::replace(&mut self.items, items);
        self.add_fields(&parent, None, &Parts::OfParent(expanded));
        self.level += 1;
        self.level_name = name.to_owned();
    }

    /// `name` is that of the place within its level's item, and `None` for the item itself.
    fn add_fields(&mut self, place: &Place, name: Option<&str>, parts: &Parts) {
        let expanded = if let Parts::OfParent(expanded) = parts { *expanded } else { &[] };
        if expanded.iter().any(|other| other.steps == place.steps) {
            return;
        }
        if expanded.iter().any(|other| other.steps.starts_with(&place.steps)) {
            if place.shape.sorts() > 1 {
                self.add_whole(&place.bare(), name, parts, false);
            }
            return self.flatten(place, name, parts);
        }
        let key = (self.level_name.clone(), place.path.clone());
        let is_kept = self.is_kept(place, name) || self.too_wide.contains(&key);
        let Some(fields) = place.shape.fields.as_ref().filter(|_| place.shape.sorts() == 1 && !is_kept) else {
            return self.add_whole(place, name, parts, is_kept);
        };
        let first = self.columns.len();
        self.flatten(place, name, parts);
        if name.is_some() && self.columns.len() > first + 1 {
            self.flattened.push(Flattened { key, fields: fields.all.len(), columns: first..self.columns.len() });
        }
    }

    fn flatten(&mut self, place: &Place, name: Option<&str>, parts: &Parts) {
        for (own, field) in place.fields() {
            let name = name.map_or(own.clone(), |name| format!("{name}_{own}"));
            self.add_fields(&field, Some(&name), parts);
        }
    }

    /// `keep` may give the end of a field's path, or the name of its column.
    fn is_kept(&mut self, place: &Place, name: Option<&str>) -> bool {
        let names_it = |kept: &&String| {
            let path = format!(".{}", place.path).to_lowercase();
            path.ends_with(&format!(".{}", kept.to_lowercase()))
                || name.is_some_and(|own| own.eq_ignore_ascii_case(kept))
        };
        let naming: Vec<&str> = self.choices.keep.iter().filter(names_it).map(String::as_str).collect();
        self.kept.extend(&naming);
        !naming.is_empty()
    }

    fn add_whole(&mut self, place: &Place, name: Option<&str>, parts: &Parts, is_kept: bool) {
        let shape = &place.shape;
        let is_list_or_map = shape.sorts() == 1 && (shape.items.is_some() || shape.entries.is_some());
        if is_list_or_map && !is_kept && !matches!(parts, Parts::Innermost(_)) {
            return;
        }
        let has_level_in_front = self.choices.has_full_names && (self.level > 0 || matches!(parts, Parts::Beside));
        let name = match name {
            None => self.level_name.clone(),
            Some(name) if has_level_in_front => format!("{}_{name}", self.level_name),
            Some(name) => name.to_owned(),
        };
        let form: Form = shape.form();
        let (ty, route) = (form.ty(), Route { steps: place.steps.clone(), form });
        let content = match parts {
            Parts::Innermost(branch) => Filling::Found(route, *branch),
            Parts::OfParent(_) => Filling::Found(route, 0),
            Parts::Beside => Filling::Beside(route),
        };
        self.add(name, ty, content);
    }

    fn add_index(&mut self) {
        let name = format!("{}_idx", self.level_name);
        self.add(name, Type::BigInt, Filling::Index);
    }

    fn add(&mut self, name: String, ty: Type, content: Filling) {
        self.columns.push(PlannedColumn { name, ty, level: self.level, content, prefix: self.level_name.clone() });
    }
}
