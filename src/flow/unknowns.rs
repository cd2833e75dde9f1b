//! Makes values whose text is not known, each with where it came from.

use std::rc::Rc;

use super::evaluator::{At, Evaluator};
use super::value::{Lazy, Opaque, Origin, Provenance, Value};

impl<'p> Evaluator<'p> {
    /// An unknown value that is made from `inputs`, and no more trusted than they are.
    pub fn derived(&self, at: At, inputs: Vec<Lazy<'p>>) -> Opaque<'p> {
        Opaque::new(Rc::new(Provenance {
            origin: Origin::Unknown,
            label: None,
            at,
            inputs: inputs.into(),
            is_indirect: true,
            cut_short: false,
        }))
    }

    pub fn unknown(&self, at: At) -> Opaque<'p> {
        self.derived(at, Vec::new())
    }

    pub fn of_origin(&self, origin: Origin, label: Option<&'p str>, at: At) -> Opaque<'p> {
        Opaque::new(Rc::new(Provenance {
            origin,
            label,
            at,
            inputs: Rc::new([]),
            is_indirect: false,
            cut_short: false,
        }))
    }

    /// What a bound leaves of a value: never a safe one.
    pub fn cut_short(&self, at: At, inputs: Vec<Lazy<'p>>) -> Value<'p> {
        Opaque::new(Rc::new(Provenance {
            origin: Origin::Unknown,
            label: None,
            at,
            inputs: inputs.into(),
            is_indirect: true,
            cut_short: true,
        }))
        .into()
    }

    /// Shows a source where a function reads it, not where it was first named.
    pub fn relocated(&mut self, value: Value<'p>, at: At) -> Value<'p> {
        match &value {
            Value::Opaque(opaque)
                if opaque.provenance.at.frame == at.frame
                    && opaque.provenance.inputs.is_empty() =>
            {
                Opaque {
                    provenance: moved(&opaque.provenance, at),
                    ..Opaque::clone(opaque)
                }
                .into()
            }
            _ => value,
        }
    }

    /// Some part of an unknown value. It has the same origin, and none of the checks.
    pub fn part_of(&self, whole: &Opaque<'p>, at: At) -> Opaque<'p> {
        let from = whole.provenance.at;
        // `request` grows into `request.args["name"]`.
        let grows = from.frame == at.frame && at.span.contains(from.span);
        Opaque::new(moved(&whole.provenance, if grows { at } else { from }))
    }

    pub fn indirectly(&self, part: &Opaque<'p>, at: At) -> Rc<Provenance<'p>> {
        let is_settled = matches!(
            part.provenance.origin,
            Origin::Remote | Origin::Stored | Origin::Configuration | Origin::CommandLine
        );
        if is_settled {
            part.provenance.clone()
        } else {
            self.derived(at, vec![Lazy::Ready(part.clone().into())])
                .provenance
        }
    }
}

fn moved<'p>(provenance: &Provenance<'p>, at: At) -> Rc<Provenance<'p>> {
    Rc::new(Provenance {
        at,
        ..provenance.clone()
    })
}
