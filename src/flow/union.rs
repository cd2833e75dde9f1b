//! Merges the values that an expression can have, so that their number stays small.

use std::rc::Rc;

use super::evaluator::At;
use super::text::Text;
use super::value::{
    Collection, Count, Item, Lazy, Object, Opaque, Origin, Patched, Provenance, Shape, Value,
};
use crate::template::{Check, Step};

/// With more alternatives than this, those that are alike are merged even at a loss of detail.
const MAX_ALTERNATIVES: usize = 16;

const MAX_VARIED: usize = 64;
const MAX_OPTIONAL_ITEMS: usize = 96;
/// Each change to a collection copies its items.
const MAX_ITEMS: usize = 512;
/// How many parts a choice of texts that are no SQL may have.
const MAX_TEXT_SIZE: u32 = 100;

impl<'p> Value<'p> {
    /// Any one of the values.
    pub fn union(values: impl IntoIterator<Item = Self>) -> Self {
        let mut values = values
            .into_iter()
            .filter(|value| !matches!(value, Self::Never))
            .peekable();
        let first = values.next().unwrap_or(Self::Never);
        while values.next_if(|next| next.is_same(&first)).is_some() {}
        if values.peek().is_none() {
            return first;
        }
        let mut all: Vec<Self> = Vec::new();
        let mut texts = Vec::new();
        for value in [first].into_iter().chain(values) {
            // The alternatives of one value have been compared with each other already.
            let earlier = all.len();
            for value in value.alternatives() {
                if let Self::Text(text) = value {
                    texts.push(text.clone());
                    continue;
                }
                // Only recent alternatives are compared, so that many cost no more than their
                // count.
                let window = if all.len() > MAX_VARIED {
                    2
                } else {
                    MAX_ALTERNATIVES
                };
                let recent = all.len().saturating_sub(window);
                match (recent..earlier).find_map(|index| Some((index, all[index].merged(value)?))) {
                    Some((index, merged)) => all[index] = merged,
                    None => all.push(value.clone()),
                }
            }
        }
        if all.len() > MAX_ALTERNATIVES {
            all = widened(all);
        }
        all.extend((!texts.is_empty()).then(|| Self::Text(bounded_text(Text::choice(texts)))));
        if all.len() == 1 {
            all.remove(0)
        } else {
            Self::Choice(all.into())
        }
    }

    /// One value that stands for both and loses nothing, if there is a simple one.
    fn merged(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            _ if self.is_same(other) => Some(self.clone()),
            (
                Self::Integer(_) | Self::Bool(_) | Self::Scalar,
                Self::Integer(_) | Self::Bool(_) | Self::Scalar,
            ) => Some(Self::Scalar),
            (Self::Collection(left), Self::Collection(right)) => {
                grown(left, right).map(|merged| Self::Collection(Rc::new(merged)))
            }
            (Self::Opaque(left), Self::Opaque(right))
                if left.provenance.is_same(&right.provenance) =>
            {
                if left.written.is_some() || right.written.is_some() {
                    let written = [left, right].map(|builder| {
                        builder.written.clone().unwrap_or_else(|| Text::literal(""))
                    });
                    return Some(
                        Opaque {
                            written: Some(Text::choice(written.into())),
                            ..Opaque::clone(left)
                        }
                        .into(),
                    );
                }
                match (left.steps.split_last(), right.steps.split_last()) {
                    // The two outcomes of one test tell nothing.
                    (
                        Some((Step::Check(Check::Matches(pattern)), before)),
                        Some((Step::Check(Check::Lacks(other)), earlier)),
                    )
                    | (
                        Some((Step::Check(Check::Lacks(pattern)), before)),
                        Some((Step::Check(Check::Matches(other)), earlier)),
                    ) if pattern == other
                        && before == earlier
                        && is_bare(left)
                        && same_shape(&left.shape, &right.shape) =>
                    {
                        Some(
                            Opaque {
                                steps: before.to_vec(),
                                ..Opaque::clone(left)
                            }
                            .into(),
                        )
                    }
                    _ if covers(left, right) => Some(self.clone()),
                    _ => covers(right, left).then(|| other.clone()),
                }
            }
            _ => None,
        }
    }
}

impl Provenance<'_> {
    fn is_same(&self, other: &Self) -> bool {
        (self.at, self.origin, self.cut_short) == (other.at, other.origin, other.cut_short)
            && (Rc::ptr_eq(&self.inputs, &other.inputs)
                || self.inputs.is_empty() && other.inputs.is_empty())
    }
}

/// A value with fewer checks covers the same value with more.
fn covers<'p>(wide: &Opaque<'p>, narrow: &Opaque<'p>) -> bool {
    let only_checks = narrow
        .steps
        .strip_prefix(&wide.steps[..])
        .is_some_and(|extra| extra.iter().all(|step| matches!(step, Step::Check(_))));
    let is_text = |value: &Opaque<'p>| matches!(value.shape, Shape::Unknown | Shape::Text);
    only_checks
        && is_bare(wide)
        && wide.sources.len() == narrow.sources.len()
        && (is_text(wide) && is_text(narrow) || same_shape(&wide.shape, &narrow.shape))
}

fn is_bare(value: &Opaque<'_>) -> bool {
    value.elements.is_none()
        && value.values.is_none()
        && value.written.is_none()
        && value.made.is_none()
}

fn same_shape<'p>(left: &Shape<'p>, right: &Shape<'p>) -> bool {
    match (left, right) {
        (Shape::Collection(left), Shape::Collection(right)) => {
            std::ptr::eq(left.written, right.written)
        }
        (Shape::Instance(left), Shape::Instance(right)) => left == right,
        (
            Shape::Library {
                path: left,
                inner: None,
            },
            Shape::Library {
                path: right,
                inner: None,
            },
        ) => left.split('.').next() == right.split('.').next(),
        (Shape::Library { .. }, _) => false,
        _ => std::mem::discriminant(left) == std::mem::discriminant(right),
    }
}

/// Merges two states of one growing collection. Unrelated tuples stay apart.
fn grown<'p>(left: &Collection<'p>, right: &Collection<'p>) -> Option<Collection<'p>> {
    let is_shared = |(left, right): &(&Item<'p>, &Item<'p>)| {
        left.value.is_same(&right.value) && left.element().is_same(right.element())
    };
    let shared = left
        .items
        .iter()
        .zip(&right.items)
        .take_while(is_shared)
        .count();
    if left.kind != right.kind || (shared == 0 && !left.items.is_empty() && !right.items.is_empty())
    {
        return None;
    }
    let mut items = left.items[..shared].to_vec();
    items
        .iter_mut()
        .zip(&right.items)
        .for_each(|(item, other)| item.count = item.count.max(other.count));
    let rest = left.items[shared..].iter().chain(&right.items[shared..]);
    items.extend(rest.map(|item| Item {
        count: item.count.max(Count::Optional),
        ..item.clone()
    }));
    Some(Collection {
        kind: left.kind,
        items: bounded(items),
    })
}

/// Keeps only the holes of a very varied text that is no SQL, such as all the names that reach a
/// place.
fn bounded_text(text: Text<'_>) -> Text<'_> {
    if text.size() <= MAX_TEXT_SIZE || text.has_sql() {
        return text;
    }
    let holes = widened(text.loose_holes().into_iter().map(Value::Opaque).collect());
    Text::choice(
        holes
            .iter()
            .flat_map(Value::opaques)
            .cloned()
            .map(Text::hole)
            .collect(),
    )
}

/// Folds the items into one if there are very many, or many that may be missing.
pub fn bounded(items: Vec<Item<'_>>) -> Vec<Item<'_>> {
    if items.len() <= MAX_ITEMS
        && items
            .iter()
            .filter(|item| item.count == Count::Many)
            .count()
            <= MAX_ALTERNATIVES
        && items
            .iter()
            .filter(|item| item.count == Count::Optional)
            .count()
            <= MAX_OPTIONAL_ITEMS
    {
        return items;
    }
    let key = items
        .iter()
        .any(|item| item.key.is_some())
        .then(|| Lazy::Any(items.iter().map(|item| item.element().clone()).collect()));
    vec![Item {
        key,
        value: Lazy::Any(items.into_iter().map(|item| item.value).collect()),
        count: Count::Many,
    }]
}

fn widened(mut values: Vec<Value<'_>>) -> Vec<Value<'_>> {
    for exactly in [true, false] {
        if values.len() <= MAX_ALTERNATIVES {
            break;
        }
        let mut groups: Vec<Vec<Value<'_>>> = Vec::new();
        for value in values {
            match groups
                .iter_mut()
                .take(4 * MAX_ALTERNATIVES)
                .find(|group| is_alike(&group[0], &value, exactly))
            {
                Some(group) => group.push(value),
                None => groups.push(vec![value]),
            }
        }
        values = groups
            .into_iter()
            .map(|mut group| {
                if group.len() == 1 {
                    group.remove(0)
                } else {
                    blend(&group)
                }
            })
            .collect();
    }
    // What is too varied even so becomes one unknown value, which is made from it all.
    if values.len() > MAX_VARIED {
        let inputs = values
            .split_off(MAX_VARIED / 2)
            .into_iter()
            .map(Lazy::Ready)
            .collect();
        let at = values
            .iter()
            .flat_map(Value::opaques)
            .next()
            .map_or_else(At::default, |near| near.provenance.at);
        let provenance = Provenance {
            origin: Origin::Unknown,
            label: None,
            at,
            inputs,
            is_indirect: false,
            cut_short: true,
        };
        values.push(Opaque::new(Rc::new(provenance)).into());
    }
    values
}

fn transforms<'v>(value: &'v Opaque<'_>) -> impl Iterator<Item = &'v Step> {
    value
        .steps
        .iter()
        .filter(|step| matches!(step, Step::Transform(_)))
}

/// The steps that all the values have been through. With none, nothing is proven of them.
fn common_steps(values: &[&Rc<Opaque<'_>>]) -> Vec<Step> {
    let [first, others @ ..] = values else {
        return Vec::new();
    };
    let last_checks = |value: &Opaque<'_>| {
        value.steps.len()
            - value
                .steps
                .iter()
                .rev()
                .take_while(|step| matches!(step, Step::Check(_)))
                .count()
    };
    let same_transforms = others
        .iter()
        .all(|other| transforms(first).eq(transforms(other)));
    let shared_checks = first.steps[last_checks(first)..].iter().filter(|check| {
        others
            .iter()
            .all(|other| other.steps[last_checks(other)..].contains(check))
    });
    if others.iter().all(|other| other.steps == first.steps) {
        return first.steps.clone();
    }
    transforms(first)
        .filter(|_| same_transforms)
        .chain(shared_checks)
        .cloned()
        .collect()
}

fn is_tuple(collection: &Collection<'_>) -> bool {
    collection.items.len() <= 8
        && collection
            .items
            .iter()
            .all(|item| item.count == Count::One && item.key.is_none())
}

fn is_alike<'p>(left: &Value<'p>, right: &Value<'p>, exactly: bool) -> bool {
    match (left, right) {
        (Value::Opaque(left), Value::Opaque(right)) => {
            let is_remote = |value: &Opaque<'p>| value.provenance.origin == Origin::Remote;
            (!exactly || (is_bare(left) && is_bare(right) && left.steps == right.steps))
                && left.written.is_none()
                && right.written.is_none()
                && same_shape(&left.shape, &right.shape)
                && is_remote(left) == is_remote(right)
                && left.sources.is_empty() == right.sources.is_empty()
        }
        (Value::Collection(left), Value::Collection(right)) => {
            left.kind == right.kind
                && is_tuple(left) == is_tuple(right)
                && (!is_tuple(left) || left.items.len() == right.items.len())
        }
        (Value::Object(left), Value::Object(right)) => {
            left.class == right.class
                && left.base.is_none()
                && right.base.is_none()
                && left
                    .fields
                    .iter()
                    .map(|(name, _)| name)
                    .eq(right.fields.iter().map(|(name, _)| name))
        }
        (Value::Patched(left), Value::Patched(right)) => left.field == right.field,
        _ => left.is_same(right),
    }
}

/// One value for several that are alike.
fn blend<'p>(group: &[Value<'p>]) -> Value<'p> {
    let any = |part: &dyn Fn(&Value<'p>) -> Option<Lazy<'p>>| {
        Lazy::Any(group.iter().filter_map(part).collect())
    };
    match &group[0] {
        Value::Opaque(first) => {
            let all: Vec<_> = group.iter().flat_map(Value::opaques).collect();
            let provenance = if first.provenance.origin == Origin::Remote
                || all
                    .iter()
                    .all(|one| one.provenance.is_same(&first.provenance))
            {
                first.provenance.clone()
            } else {
                let inputs = group.iter().cloned().map(Lazy::Ready).collect();
                Rc::new(Provenance {
                    origin: Origin::Unknown,
                    label: None,
                    at: first.provenance.at,
                    inputs,
                    is_indirect: false,
                    cut_short: false,
                })
            };
            Opaque {
                steps: common_steps(&all),
                sources: first.sources.clone(),
                ..Opaque::new(provenance).shaped(first.shape.clone())
            }
            .into()
        }
        Value::Collection(first) if is_tuple(first) => {
            let at = |position: usize| {
                any(&|one| {
                    if let Value::Collection(tuple) = one {
                        Some(tuple.items[position].value.clone())
                    } else {
                        None
                    }
                })
            };
            Value::collection(
                first.kind,
                (0..first.items.len()).map(at).map(Item::one).collect(),
            )
        }
        Value::Collection(first) => {
            let mut seen = rustc_hash::FxHashSet::default();
            let all = group.iter().flat_map(|one| {
                if let Value::Collection(collection) = one {
                    &collection.items[..]
                } else {
                    &[]
                }
            });
            let distinct = all.filter(|item| {
                !matches!(
                    item.value,
                    Lazy::Node(frame, operand) if !seen.insert((frame, operand.node, operand.span))
                )
            });
            Value::collection(
                first.kind,
                bounded(
                    distinct
                        .map(|item| Item {
                            count: Count::Many,
                            ..item.clone()
                        })
                        .collect(),
                ),
            )
        }
        Value::Object(first) => {
            let at = |position: usize| {
                any(&|one| {
                    if let Value::Object(object) = one {
                        Some(object.fields[position].1.clone())
                    } else {
                        None
                    }
                })
            };
            let fields = first
                .fields
                .iter()
                .enumerate()
                .map(|(position, (name, _))| (name.clone(), at(position)));
            Value::Object(Rc::new(Object {
                class: first.class,
                fields: fields.collect(),
                base: None,
            }))
        }
        Value::Patched(first) => {
            let part = |pick: fn(&Patched<'p>) -> Lazy<'p>| {
                any(&|one| {
                    if let Value::Patched(patched) = one {
                        Some(pick(patched))
                    } else {
                        None
                    }
                })
            };
            Value::Patched(Rc::new(Patched {
                base: part(|patched| patched.base.clone()),
                field: first.field.clone(),
                value: part(|patched| patched.value.clone()),
            }))
        }
        first => first.clone(),
    }
}
