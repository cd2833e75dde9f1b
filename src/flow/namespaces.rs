//! The attributes of an object such as Flask's `g`: whatever the project assigns to them.

use super::evaluator::{At, Evaluator, Hop, Through};
use super::stores::is_assigned;
use super::value::{Shape, Value};
use crate::graph::NodeId;
use crate::project::{Unit, occurrences};
use crate::sieve::Use;
use crate::syntax::form::Name;

impl<'p> Evaluator<'p> {
    /// Gives nothing unless `owner` is a library's namespace, and something is assigned to `name`
    /// in it.
    pub fn kept_in(&mut self, owner: NodeId, name: &Name, at: At) -> Option<Value<'p>> {
        let (project, holder) = (self.project, self.graph(at.frame).callee_name(owner));
        project.catalog.is_namespace(holder).then_some(())?;
        let is_own = |one: &Value<'p>| {
            !matches!(one, Value::Namespace(_) | Value::Opaque(_))
                || one
                    .opaques()
                    .any(|opaque| matches!(opaque.shape, Shape::Instance(_)))
        };
        (!self
            .shape(at.frame, owner)
            .alternatives()
            .iter()
            .any(is_own))
        .then_some(())?;
        let written = Name::from(format!("{holder}.{name}"));
        let through = Through::Global(written.clone());
        if self.hops(at.frame).any(|hop| hop.through == through) {
            return Some(Value::Never);
        }
        let (files, mut values) = (
            project.files_near(
                self.item(at.frame).file,
                &[(holder, Use::Any), (name, Use::Any)],
            ),
            Vec::new(),
        );
        for file in files
            .into_iter()
            .filter(|&file| !project.is_test_file(file))
        {
            let text = project.text(file);
            let assigned =
                occurrences(text, &written).filter(|&at| is_assigned(&text[at + written.len()..]));
            let mut items: Vec<_> = assigned
                .filter_map(|at| project.item_at(file, at))
                .collect();
            items.dedup();
            for item in items {
                let Unit { graph, errors, .. } = project.unit(item);
                if let Some(&error) = errors.first() {
                    project.report_at(file, error, "a syntax error hides a value that reaches SQL");
                }
                for store in graph.stores.iter().filter(|store| store.field == *name) {
                    let hop = Hop {
                        to: at.frame,
                        at: (item, store.value.span),
                        through: through.clone(),
                    };
                    let frame =
                        self.visit(item, store.value.node, hop, self.frame(at.frame).reach / 2);
                    values.push(self.value(frame, store.value.node));
                }
            }
        }
        let value = Value::union(values);
        (!matches!(value, Value::Never | Value::None)).then(|| self.shared_value(&value, at))
    }
}
