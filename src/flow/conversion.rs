//! Turns text into a template, with one hole for each site and list of steps.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::text::{Part, Site, Text};
use super::value::Opaque;
use crate::template::{Step, Template};

/// The values that stand at one site with the same steps.
pub struct Hole<'p> {
    pub site: Site,
    pub values: Vec<Rc<Opaque<'p>>>,
}

#[derive(Default)]
pub struct Conversion<'p> {
    pub holes: Vec<Hole<'p>>,
    pub steps: Vec<Vec<Step>>,
    indexes: FxHashMap<(Site, Vec<Step>), usize>,
    done: FxHashMap<(usize, Option<Site>), Arc<Template>>,
}

impl<'p> Conversion<'p> {
    /// `site` is where the nearest expression so far joins the text to SQL.
    pub fn template(&mut self, text: &Text<'p>, site: Site) -> Arc<Template> {
        let key = (text.id(), text.has_loose_hole().then_some(site));
        if let Some(known) = self.done.get(&key) {
            return known.clone();
        }
        let template = match text.part() {
            Part::Literal(literal) => Arc::new(Template::Literal(literal.as_str().into())),
            Part::StandIn(example) => Arc::new(Template::Literal((*example).into())),
            Part::Hole(value) => {
                let index = *self
                    .indexes
                    .entry((site, value.steps.clone()))
                    .or_insert_with(|| {
                        self.holes.push(Hole {
                            site,
                            values: Vec::new(),
                        });
                        self.steps.push(value.steps.clone());
                        self.holes.len() - 1
                    });
                self.holes[index].values.push(value.clone());
                Arc::new(Template::Hole(index))
            }
            Part::Sequence(parts) => Arc::new(Template::Sequence(
                parts.iter().map(|part| self.template(part, site)).collect(),
            )),
            Part::Choice(options) => {
                let mut options: Vec<_> = options
                    .iter()
                    .map(|option| self.template(option, site))
                    .collect();
                options.dedup_by(|later, earlier| {
                    matches!(
                        (&**later, &**earlier),
                        (Template::Hole(later), Template::Hole(earlier)) if later == earlier
                    )
                });
                if options.len() == 1 {
                    options.remove(0)
                } else {
                    Arc::new(Template::Choice(options))
                }
            }
            Part::Repeat { item, separator } => Arc::new(Template::Repeat {
                item: self.template(item, site),
                separator: self.template(separator, site),
            }),
            Part::Spliced(inner, text) if inner.in_sql => self.template(text, *inner),
            // An expression inside the site shows more exactly where the value is.
            Part::Spliced(inner, text)
                if inner.expression.frame == site.expression.frame
                    && site.value.contains(inner.value) =>
            {
                self.template(
                    text,
                    Site {
                        value: inner.value,
                        ..site
                    },
                )
            }
            Part::Spliced(_, text) => self.template(text, site),
        };
        self.done.insert(key, template.clone());
        template
    }
}
