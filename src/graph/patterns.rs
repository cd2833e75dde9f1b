//! Takes values apart, and turns a pattern into the condition under which it matches.

use smallvec::SmallVec;

use super::builder::Builder;
use super::places::{Place, Read};
use super::{Key, Node, NodeId, Operand};
use crate::syntax::form::{Constant, Kind, Operator, Pattern};

impl Builder {
    /// Binds the pattern's names. Gives its condition, unless it matches everything.
    pub fn bind(&mut self, pattern: Pattern, value: Operand) -> Option<NodeId> {
        let span = value.span;
        let at = |node| Operand { node, span };
        match pattern {
            Pattern::Ignore => None,
            Pattern::Refutable => Some(self.add(Node::Unknown(Vec::new()), span)),
            Pattern::Bind(name, binding) => {
                let slot = self.assign(name, binding, value);
                let place = Place {
                    slot,
                    keys: SmallVec::new(),
                    through_call: false,
                };
                self.reads.push(Read {
                    place,
                    node: value.node,
                    root: value.node,
                    is_lookup: false,
                });
                None
            }
            // `items[1:] = more` leaves the elements of both in any order.
            Pattern::Place(target) if matches!(target.kind, Kind::Slice(..)) => {
                if let Kind::Slice(whole, _) = target.kind
                    && let (base, Some(place)) = self.read(*whole)
                {
                    let key = Key::Computed(self.add(Node::Unknown(Vec::new()), span));
                    let value = at(self.add(Node::Element(value.node), span));
                    let changed = self.add(
                        Node::With {
                            base,
                            key,
                            value,
                            refines: false,
                        },
                        span,
                    );
                    self.change(&place, at(changed));
                }
                None
            }
            Pattern::Place(target) => {
                let (target, place) = self.read(*target);
                let lent = self.lent_place(target);
                if let Some(lent) = &lent {
                    // The borrow may be of any part.
                    let old = self.current(lent, span);
                    let either = self.add(Node::Either(vec![old, value.node]), span);
                    self.change(lent, at(either));
                }
                if let Some(place) = place.filter(|place| !place.through_call || lent.is_none()) {
                    self.change(&place, value);
                }
                None
            }
            Pattern::Equal(other) => {
                let other = self.operand(*other);
                Some(self.add(Node::Binary(Operator::Equal, value, other), span))
            }
            Pattern::Between(low, high) => {
                let [low, high] = [low, high].map(|end| {
                    at(self.add(Node::Constant(Constant::Text(end.to_string().into())), span))
                });
                let ends = [(low, value), (value, high)].map(|(left, right)| {
                    Some(self.add(Node::Binary(Operator::LessOrEqual, left, right), span))
                });
                self.combine(Operator::And, ends, value)
            }
            Pattern::Tuple(parts) => {
                let count = parts.len() as i64;
                let mut after_rest = false;
                let mut conditions = Vec::new();
                for (position, part) in (0..).zip(parts) {
                    let node = if matches!(part, Pattern::Rest(_)) {
                        after_rest = true;
                        self.add(Node::Slice(value.node, None), span)
                    } else {
                        let index = if after_rest {
                            position - count
                        } else {
                            position
                        };
                        self.project(value.node, &Key::Literal(Constant::Integer(index)), span)
                    };
                    self.share_reads(value.node, node);
                    conditions.push(self.bind(part, at(node)));
                }
                self.combine(Operator::And, conditions, value)
            }
            Pattern::Rest(inner) => self.bind(*inner, value),
            Pattern::Fields(fields) => {
                let mut conditions = vec![self.bind(Pattern::Refutable, value)];
                for (name, part) in fields {
                    let node = if name.is_empty() {
                        self.add(Node::Unknown(vec![value.node]), span)
                    } else {
                        self.project(value.node, &Key::Field(name), span)
                    };
                    conditions.push(self.bind(part, at(node)));
                }
                self.combine(Operator::And, conditions, value)
            }
            Pattern::Success(inner) => {
                let held = self.add(Node::Unwrapped(value.node), span);
                self.share_reads(value.node, held);
                let conditions = [Some(value.node), self.bind(*inner, at(held))];
                self.combine(Operator::And, conditions, value)
            }
            Pattern::Failure(inner) => {
                let error = self.add(Node::Unknown(vec![value.node]), span);
                let conditions = [
                    Some(self.add(Node::Not(value.node), span)),
                    self.bind(*inner, at(error)),
                ];
                self.combine(Operator::And, conditions, value)
            }
            Pattern::All(parts) => {
                let conditions: Vec<_> = parts
                    .into_iter()
                    .map(|part| self.bind(part, value))
                    .collect();
                self.combine(Operator::And, conditions, value)
            }
            Pattern::Either(parts) => {
                let conditions: Vec<_> = parts
                    .into_iter()
                    .map(|part| self.bind(part, value))
                    .collect();
                conditions
                    .iter()
                    .all(Option::is_some)
                    .then(|| self.combine(Operator::Or, conditions, value))?
            }
        }
    }

    /// Lets a test of a part tell about what the whole was made from.
    fn share_reads(&mut self, whole: NodeId, part: NodeId) {
        if let Some(reads) = self.reads_behind.get(&whole).cloned() {
            self.reads_behind.entry(part).or_insert(reads);
        }
    }

    fn combine(
        &mut self,
        operator: Operator,
        conditions: impl IntoIterator<Item = Option<NodeId>>,
        at: Operand,
    ) -> Option<NodeId> {
        let operand = |node| Operand {
            node,
            span: at.span,
        };
        // Pairs are joined level by level, so that a wide pattern makes no deep condition.
        let mut level: Vec<_> = conditions.into_iter().flatten().collect();
        while level.len() > 1 {
            let join = |pair: &[NodeId]| match *pair {
                [left, right] => self.add(
                    Node::Binary(operator, operand(left), operand(right)),
                    at.span,
                ),
                _ => pair[0],
            };
            level = level.chunks(2).map(join).collect();
        }
        level.pop()
    }
}
