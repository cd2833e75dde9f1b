//! Finds the least trusted source of a value, and the way from there to a splice.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Passage;
use super::evaluator::{Evaluator, FrameId, Hop, Through};
use super::value::{Lazy, Origin, Provenance, Value};
use crate::project::ItemId;

/// How many values are looked at for the origin of one.
const MAX_INPUTS: usize = 2000;

impl<'p> Evaluator<'p> {
    pub fn worst_origin_of(&mut self, value: &Value<'p>) -> Option<Rc<Provenance<'p>>> {
        let mut provenances = Vec::new();
        self.gather(value, &mut provenances, &mut Vec::new());
        self.worst_origin(provenances.iter())
            .map(|(source, _)| source)
    }

    /// The least trusted source among some values and all that they are made from, and whether a
    /// bound may have hidden a worse one.
    pub fn worst_origin<'v>(
        &mut self,
        values: impl Iterator<Item = &'v Rc<Provenance<'p>>>,
    ) -> Option<(Rc<Provenance<'p>>, bool)>
    where
        'p: 'v,
    {
        let mut found: Vec<_> = values.cloned().collect();
        let own = found.len();
        let (mut pending, mut seen) = (Vec::new(), FxHashSet::default());
        let mut looked_at = 0;
        for _ in 0..MAX_INPUTS {
            // The nearest sources come first, since their trails are the shortest.
            if found[looked_at..]
                .iter()
                .any(|source| source.origin == Origin::Remote)
            {
                break;
            }
            for source in found[looked_at..].iter().filter(|source| {
                !source.inputs.is_empty() && seen.insert(Rc::as_ptr(&source.inputs).addr())
            }) {
                pending.splice(..0, source.inputs.iter().rev().cloned());
            }
            looked_at = found.len();
            let Some(input) = pending.pop() else { break };
            let value = self.force(&input);
            self.gather(&value, &mut found, &mut pending);
        }
        let cut_short = found.iter().any(|source| source.cut_short) || !pending.is_empty();
        // A value that is made only from configuration is configuration, and one made from nothing is unknown.
        let is_source = |(index, source): &(usize, &Rc<Provenance<'p>>)| {
            source.origin != Origin::Unknown || (source.inputs.is_empty() && *index < own)
        };
        let worst = found
            .iter()
            .enumerate()
            .filter(is_source)
            .map(|(_, source)| source)
            .rev()
            .max_by_key(|source| source.origin);
        worst
            .or(found.first())
            .map(|worst| (worst.clone(), cut_short && worst.origin != Origin::Remote))
    }

    fn gather(
        &mut self,
        value: &Value<'p>,
        found: &mut Vec<Rc<Provenance<'p>>>,
        pending: &mut Vec<Lazy<'p>>,
    ) {
        for one in value.alternatives() {
            match one {
                // Which part of a request an unknown call reads is not known.
                Value::Opaque(opaque)
                    if opaque
                        .sources
                        .iter()
                        .any(|source| !source.members.is_empty())
                        && opaque.provenance.origin == Origin::Remote
                        && !matches!(
                            opaque.shape,
                            super::value::Shape::Library { inner: Some(_), .. }
                        ) => {}
                Value::Opaque(opaque) => found.push(opaque.provenance.clone()),
                Value::Text(text) => {
                    found.extend(text.holes().iter().map(|hole| hole.provenance.clone()))
                }
                Value::Collection(collection) => pending.extend(
                    collection
                        .items
                        .iter()
                        .flat_map(|item| item.key.iter().chain([&item.value]))
                        .cloned(),
                ),
                Value::Object(object) => {
                    pending.extend(object.fields.iter().map(|(_, value)| value.clone()))
                }
                _ => {}
            }
        }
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
        let (mut outward, mut inward): (Vec<_>, Vec<_>) = (
            self.hops(source.at.frame).collect(),
            self.hops(splice).collect(),
        );
        while outward
            .last()
            .zip(inward.last())
            .is_some_and(|(left, right)| std::ptr::eq(*left, *right))
        {
            outward.pop();
            inward.pop();
        }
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
