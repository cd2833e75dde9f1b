//! Finds the least trusted source of a value, and the way from there to a splice.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Passage;
use super::evaluator::{Evaluator, FrameId, Hop, Through};
use super::value::{Lazy, Origin, Provenance, Shape, Value};
use crate::project::ItemId;

/// How many values are worked out for the origin of one.
const MAX_INPUTS: usize = 600;

#[derive(Clone)]
pub struct Found<'p> {
    pub source: Rc<Provenance<'p>>,
    pub origin: Origin,
    /// Whether a bound may have hidden a worse source.
    pub cut_short: bool,
}

/// Whether to look at what unknown code makes a value from.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Direct,
    Derived,
}

impl<'p> Evaluator<'p> {
    pub fn worst_origin_of(&mut self, value: &Value<'p>) -> Option<Found<'p>> {
        self.briefly(|this| {
            this.worst_origin(vec![Lazy::Ready(value.clone())], Depth::Derived, None)
        })
    }

    /// The least trusted source among some values and all that they are made from.
    /// Values that are already part of some SQL are reported there, and left out here.
    pub fn worst_origin(
        &mut self,
        values: Vec<Lazy<'p>>,
        depth: Depth,
        splice: Option<FrameId>,
    ) -> Option<Found<'p>> {
        // The nearest sources come first, since their trails are the shortest.
        let mut pending: VecDeque<_> = values.into_iter().map(|value| (value, false)).collect();
        let (mut seen, mut cut_short) = (FxHashSet::default(), false);
        // What has been seen is kept, so that its address stays its own.
        let mut kept = Vec::new();
        let (mut first, mut worst) = (None, None::<Found<'p>>);
        let mut worked_out = 0;
        while worked_out < MAX_INPUTS
            && let Some((value, is_indirect)) = pending.pop_front()
            && self.spend(1)
        {
            worked_out += usize::from(matches!(value, Lazy::Node(..) | Lazy::Passed(..)));
            if let Lazy::Any(all) = &value {
                // Only the parts matter here, and merging them would be wasted.
                if seen.insert((Rc::as_ptr(all).addr(), is_indirect)) {
                    pending.extend(all.iter().map(|part| (part.clone(), is_indirect)));
                    kept.push(value.clone());
                }
                continue;
            }
            let mut sources = Vec::new();
            for one in self.force(&value).alternatives() {
                match one {
                    // Which part of a request an unknown call reads is not known.
                    Value::Opaque(request)
                        if is_indirect
                            && request
                                .sources
                                .iter()
                                .any(|source| !source.members.is_empty())
                            && !matches!(request.shape, Shape::Library { inner: Some(_), .. }) => {}
                    Value::Opaque(opaque) => sources.push(opaque.provenance.clone()),
                    Value::Text(text) => sources.extend(
                        text.loose_holes()
                            .iter()
                            .map(|hole| hole.provenance.clone()),
                    ),
                    Value::Collection(all) => pending.extend(
                        all.items
                            .iter()
                            .flat_map(|item| item.key.iter().chain([&item.value]))
                            .map(|part| (part.clone(), is_indirect)),
                    ),
                    Value::Patched(patched) => pending.extend(
                        [&patched.base, &patched.value].map(|part| (part.clone(), is_indirect)),
                    ),
                    Value::Object(object) => pending.extend(
                        object
                            .fields
                            .iter()
                            .map(|(_, field)| (field.clone(), is_indirect)),
                    ),
                    _ => {}
                }
            }
            for source in sources {
                cut_short |= source.cut_short;
                kept.push(Lazy::Any(source.inputs.clone()));
                if !source.inputs.is_empty()
                    && (depth == Depth::Derived || !source.is_indirect)
                    && seen.insert((Rc::as_ptr(&source.inputs).addr(), is_indirect))
                {
                    pending.extend(
                        source
                            .inputs
                            .iter()
                            .map(|input| (input.clone(), is_indirect || source.is_indirect)),
                    );
                }
                // What unknown code makes of a parameter is no longer that parameter.
                let origin = if is_indirect && source.origin == Origin::EntryPoint {
                    Origin::Exported
                } else {
                    source.origin
                };
                let origin = if origin == Origin::Remote
                    && splice.is_some_and(|splice| self.changes_class(source.at.frame, splice))
                {
                    Origin::EntryPoint
                } else {
                    origin
                };
                // A value that is made only from configuration is configuration.
                let is_source =
                    origin != Origin::Unknown || (source.inputs.is_empty() && !is_indirect);
                let found = Found {
                    source,
                    origin,
                    cut_short: false,
                };
                if origin == Origin::Remote {
                    return Some(found);
                }
                first.get_or_insert_with(|| found.clone());
                if is_source && worst.as_ref().is_none_or(|worst| origin > worst.origin) {
                    worst = Some(found);
                }
            }
        }
        worst.or(first).map(|found| Found {
            cut_short: cut_short || !pending.is_empty(),
            ..found
        })
    }

    /// Whether a route runs through two different methods of one interface, in classes of which
    /// neither derives from the other. One object is mostly behind both, so the route is doubtful.
    fn changes_class(&self, source: FrameId, splice: FrameId) -> bool {
        let project = self.project;
        let (outward, inward) = self.route(source, splice);
        let called = outward
            .into_iter()
            .chain(inward)
            .filter_map(|hop| match hop.through {
                Through::Call(function) | Through::Return(function, 0) => {
                    Some((function, project.owner(function)?))
                }
                _ => None,
            });
        let methods: Vec<_> = called
            .filter(|&(method, _)| {
                project.conventions.constructor != Some(&project.item(method).name)
            })
            .collect();
        let conflict = |&(first, first_class): &(ItemId, ItemId),
                        &(second, second_class): &(ItemId, ItemId)| {
            let names = [first, second].map(|method| &project.item(method).name);
            let declares_both = |base: ItemId| {
                project.derives_from(second_class, base)
                    && names
                        .iter()
                        .all(|name| project.own_member(base, name).is_some())
            };
            names[0] != names[1]
                && !project.are_related(first_class, second_class)
                && project.ancestors(first_class).any(declares_both)
        };
        methods.iter().enumerate().any(|(index, first)| {
            methods[index + 1..]
                .iter()
                .any(|second| conflict(first, second))
        })
    }

    /// The source, then each call, return and field that the value goes through to reach a frame.
    pub fn trail(&self, source: &Provenance<'p>, splice: FrameId) -> Vec<Passage> {
        let (item, span) = (self.item(source.at.frame), source.at.span);
        let written = span
            .text(self.project.text(item.file))
            .lines()
            .next()
            .unwrap_or_default();
        let mut trail = vec![Passage {
            item,
            span,
            name: written[..written.floor_char_boundary(80)].to_owned(),
        }];
        let (outward, inward) = self.route(source.at.frame, splice);
        let passage = |hop: &Hop| {
            let name = match &hop.through {
                Through::Call(function) | Through::Return(function, _) => {
                    format!("{}()", self.function_name(*function, &hop.through))
                }
                Through::Field(class, field) => {
                    format!("{}.{field}", self.project.item(*class).name)
                }
                Through::Global(name) => name.to_string(),
            };
            Passage {
                item: hop.at.0,
                span: hop.at.1,
                name,
            }
        };
        trail.extend(
            outward
                .into_iter()
                .chain(inward.into_iter().rev())
                .map(passage)
                .filter(|passage| passage.name != "()"),
        );
        trail.dedup_by(|later, earlier| later.name == earlier.name);
        trail
    }

    /// The hops from each of two frames to the nearest frame that needs both.
    fn route(&self, source: FrameId, splice: FrameId) -> (Vec<&Hop>, Vec<&Hop>) {
        let (mut outward, mut inward): (Vec<_>, Vec<_>) =
            (self.hops(source).collect(), self.hops(splice).collect());
        while outward
            .last()
            .zip(inward.last())
            .is_some_and(|(left, right)| std::ptr::eq(*left, *right))
        {
            outward.pop();
            inward.pop();
        }
        (outward, inward)
    }

    fn function_name(&self, item: ItemId, through: &Through) -> &str {
        let project = self.project;
        match (through, project.owner(item)) {
            (Through::Return(_, function @ 1..), _) => {
                &project.unit(item).graph.functions[*function as usize].name
            }
            (_, Some(class))
                if project.conventions.constructor == Some(&project.item(item).name) =>
            {
                &project.item(class).name
            }
            _ => &project.item(item).name,
        }
    }
}
