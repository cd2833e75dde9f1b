//! What a function's own code shows about its variables.

use std::ops::Range;

use tree_sitter::Node;

use super::string::{Strings, opened, unwrapped};
use crate::fix::nodes::Navigate;
use crate::fix::text::{List, Quoting};

const LOOPS: [&str; 2] = ["for_statement", "while_statement"];
/// Code in these can run later, or many times.
const DEFERRED: [&str; 7] = [
    "lambda",
    "function_definition",
    "class_definition",
    "generator_expression",
    "list_comprehension",
    "set_comprehension",
    "dictionary_comprehension",
];

/// The function around a call, or the whole file.
#[derive(Clone, Copy)]
pub struct Scope<'t> {
    pub node: Node<'t>,
    pub code: &'t str,
}

impl<'t> Scope<'t> {
    pub fn around(call: Node<'t>, code: &'t str) -> Option<Self> {
        let is_scope = |node: &Node<'_>| matches!(node.kind(), "function_definition" | "module");
        let node = call.outward().find(is_scope)?;
        (!node.has_error()).then_some(Self { node, code })
    }

    /// The assignment that gives a variable its value at `read`, and then each `+=` to it.
    ///
    /// `None` if any other code could see that value or change it.
    pub fn history(self, read: Node<'t>) -> Option<Vec<Node<'t>>> {
        let mentions = self.mentions(read.text(self.code));
        let source = |mention: Node<'t>| {
            let earlier = mentions.iter().filter_map(|earlier| assignment(*earlier));
            earlier.rev().find(|assignment| {
                let block = assignment.parent().and_then(|statement| statement.parent());
                assignment.end_byte() <= mention.start_byte()
                    && block.is_some_and(|block| block.holds(mention))
            })
        };
        let first = source(read)?;
        // Other modules can import a constant.
        let is_constant = !read.text(self.code).contains(char::is_lowercase);
        (self.node.kind() != "module" || !is_constant).then_some(())?;
        let mut history = vec![first];
        for &mention in mentions
            .iter()
            .filter(|mention| **mention != read && !first.holds(**mention))
        {
            let parent = mention.parent()?;
            let is_between = (first.end_byte()..read.start_byte()).contains(&mention.start_byte());
            if is_between {
                let is_append = parent.kind() == "augmented_assignment"
                    && parent.field("left") == Some(mention)
                    && parent.field("operator")?.text(self.code) == "+=";
                history.push(is_append.then_some(parent)?);
            } else if assignment(mention).is_none() && !is_parameter(mention) {
                let own = source(mention).filter(|own| *own != first);
                let precedes = mention.start_byte() < first.start_byte();
                let shares_loop = first
                    .outward()
                    .any(|outer| LOOPS.contains(&outer.kind()) && outer.holds(mention));
                let is_apart = match own {
                    Some(own) => {
                        own.start_byte() > first.start_byte() || (precedes && !shares_loop)
                    }
                    None => {
                        precedes
                            && !shares_loop
                            && parent.kind() != "global_statement"
                            && parent.kind() != "nonlocal_statement"
                    }
                };
                is_apart.then_some(())?;
            }
        }
        let rereads = first
            .field("right")?
            .inward()
            .any(|node| mentions.contains(&node));
        (!rereads && runs_once_after(read, first)).then_some(history)
    }

    /// Whether an expression gives the same value at the end of `gap` as at its start.
    pub fn is_stable(self, expression: Node<'t>, gap: Range<usize>) -> bool {
        let names = || expression.inward().filter(|node| is_variable(*node));
        let is_name = expression.kind() == "identifier";
        is_pure(expression, self.code)
            && names().all(|name| {
                let mentions = self.mentions(name.text(self.code)).into_iter();
                mentions
                    .filter(|mention| gap.contains(&mention.start_byte()))
                    .all(|mention| {
                        let member = mention
                            .parent()
                            .and_then(|parent| parent.field("attribute"));
                        // `self.db` does not change `self.name`.
                        let is_other_member = member.is_some_and(|member| {
                            name.text(self.code) == "self"
                                && !expression.text(self.code).contains(member.text(self.code))
                        });
                        let is_shown = mention
                            .outward()
                            .any(|outer| outer.kind() == "interpolation");
                        is_other_member
                            || is_shown
                            || (is_name && member.is_none() && !is_target(mention))
                    })
            })
    }

    /// Whether the function makes the value from pieces of SQL, or escapes it.
    pub fn prepares(self, expression: Node<'t>) -> bool {
        let looks_prepared = |node: Node<'_>| {
            node.inward().any(|part| match part.kind() {
                "string_content" => {
                    part.text(self.code).contains(['\'', '"'])
                        || part.text(self.code).eq_ignore_ascii_case("null")
                }
                "identifier" => {
                    ["escape", "quot", "repr", "sanit", "literal"]
                        .iter()
                        .any(|word| part.text(self.code).to_lowercase().contains(word))
                        && part.text(self.code) != "unquote"
                }
                _ => false,
            })
        };
        looks_prepared(expression) || self.assigned(expression).into_iter().any(looks_prepared)
    }

    /// Whether the value can be a string that the function writes, and that is not a number.
    pub fn may_spell_out(self, expression: Node<'t>) -> bool {
        let is_spelled = |node: Node<'_>| {
            let is_first_argument = |list: Node<'_>| {
                list.kind() == "argument_list" && list.named_child(0) == Some(node)
            };
            let is_key = node
                .parent()
                .is_some_and(|parent| parent.kind() == "subscript" || is_first_argument(parent));
            node.kind() == "string" && !is_key && node.text(self.code).contains(char::is_alphabetic)
        };
        let mut sources = std::iter::once(expression).chain(self.assigned(expression));
        sources.any(|source| source.inward().any(is_spelled))
    }

    /// Whether a variable is sure to hold a string.
    pub fn is_text(self, expression: Node<'t>) -> bool {
        let is_request_field = |node: Node<'_>| {
            let collection = node
                .of_kind("subscript")
                .and_then(|node| node.field("value"));
            let names = [
                "request.args",
                "request.form",
                "request.GET",
                "request.POST",
                "request.query_params",
            ];
            collection.is_some_and(|collection| names.contains(&collection.text(self.code)))
        };
        let writes: Vec<_> = self
            .mentions(expression.text(self.code))
            .into_iter()
            .filter(|mention| is_target(*mention) || is_parameter(*mention))
            .collect();
        let gives_text = |write: &Node<'_>| match assignment(*write) {
            Some(assignment) => assignment.field("right").is_some_and(is_request_field),
            None => write
                .parent()
                .and_then(|parameter| parameter.of_kind("typed_parameter")?.field("type"))
                .is_some_and(|declared| declared.text(self.code) == "str"),
        };
        is_request_field(expression) || (!writes.is_empty() && writes.iter().all(gives_text))
    }

    /// Whether the function makes a variable a dictionary, and nothing else.
    pub fn is_dictionary(self, variable: Node<'t>) -> bool {
        let mentions = self.mentions(variable.text(self.code));
        let is_dictionary = |value: Node<'_>| value.kind() == "dictionary";
        // `values["key"] = …` leaves it what it is.
        let is_item = |mention: &&Node<'_>| {
            mention
                .parent()
                .is_some_and(|parent| parent.kind() == "subscript")
        };
        let mut writes = (mentions.iter().filter(|mention| !is_item(mention)))
            .filter(|mention| is_target(**mention) || is_parameter(**mention))
            .peekable();
        writes.peek().is_some()
            && writes.all(|write| {
                assignment(*write)
                    .and_then(|it| it.field("right"))
                    .is_some_and(is_dictionary)
            })
    }

    /// The collection that an expression joins: `", ".join(f"'{item}'" for item in items)`.
    pub fn list(self, expression: Node<'t>, call: Node<'t>) -> Option<List> {
        let code = self.code;
        let join = match expression.kind() {
            "identifier" => match self.history(expression)?[..] {
                [assignment] => unwrapped(assignment.field("right")?),
                _ => return None,
            },
            _ => expression,
        };
        let callee = join
            .of_kind("call")?
            .field("function")?
            .of_kind("attribute")?;
        let separator = callee.field("object")?.of_kind("string")?;
        (callee.field("attribute")?.text(code) == "join").then_some(())?;
        let arguments = join.field("arguments")?;
        let joined = match (arguments.kind(), &arguments.parts()[..]) {
            ("generator_expression", _) => arguments,
            (_, [only]) => *only,
            _ => return None,
        };
        let (items, is_quoted) = self.items(joined)?;
        let quoting = match (
            code[opened(separator, code)?.1].replace(' ', "").as_str(),
            is_quoted,
        ) {
            (",", true) => Quoting::Each,
            (",", false) => Quoting::None,
            ("','", false) => Quoting::Between,
            _ => return None,
        };
        // The items are now read twice, and so they must not come from an iterator.
        let is_lazy = |node: Node<'_>| {
            node.kind() == "generator_expression"
                || ["map(", "filter(", "iter(", "zip(", "Iter", "Gener"]
                    .iter()
                    .any(|word| node.text(code).contains(word))
        };
        let declared = self
            .mentions(items.text(code))
            .into_iter()
            .filter_map(|mention| mention.parent()?.field("type"));
        let is_reusable = matches!(items.kind(), "identifier" | "attribute")
            && !self
                .assigned(items)
                .into_iter()
                .chain(declared)
                .any(is_lazy)
            && !self.prepares(items)
            && self.is_stable(items, join.end_byte()..call.start_byte());
        is_reusable.then(|| List {
            items: items.text(code).to_owned(),
            quoting,
            source: join.byte_range(),
            quote: if separator.text(code).ends_with('"') {
                '"'
            } else {
                '\''
            },
        })
    }

    /// The collection under what `join` is given, and whether each item gets quotes.
    fn items(self, joined: Node<'t>) -> Option<(Node<'t>, bool)> {
        let code = self.code;
        match (joined.kind(), &joined.parts()[..]) {
            ("generator_expression" | "list_comprehension", [body, clause]) => {
                let mut strings = Strings::default();
                strings.read(*body, code)?;
                let quoted = strings.sole_value("'");
                let item = without_str(quoted.or_else(|| strings.sole_value(""))?, code);
                (item.text(code) == clause.field("left")?.text(code)).then_some(())?;
                Some((clause.field("right")?, quoted.is_some()))
            }
            ("call", [callee, arguments]) if callee.text(code) == "map" => {
                match arguments.parts()[..] {
                    [function, items] if function.text(code) == "str" => Some((items, false)),
                    _ => None,
                }
            }
            _ => Some((joined, false)),
        }
    }

    /// What is assigned to a variable anywhere in the function.
    fn assigned(self, variable: Node<'t>) -> Vec<Node<'t>> {
        let mentions = self.mentions(variable.text(self.code)).into_iter();
        let given = |mention: Node<'t>| match mention.parent()? {
            parent if is_parameter(mention) => parent.field("value"),
            parent => parent.field("right").filter(|_| is_target(mention)),
        };
        mentions.filter_map(given).collect()
    }

    pub fn mentions(self, name: &str) -> Vec<Node<'t>> {
        let is_it = |node: &Node<'_>| {
            node.kind() == "identifier" && node.text(self.code) == name && is_variable(*node)
        };
        self.node.inward().filter(is_it).collect()
    }
}

/// `x` in `str(x)`.
pub fn without_str<'t>(expression: Node<'t>, code: &str) -> Node<'t> {
    match expression.parts()[..] {
        [callee, arguments]
            if callee.text(code) == "str" && arguments.kind() == "argument_list" =>
        {
            match arguments.parts()[..] {
                [only] if !only.kind().ends_with("splat") && only.kind() != "keyword_argument" => {
                    only
                }
                _ => expression,
            }
        }
        _ => expression,
    }
}

/// Whether evaluating an expression changes nothing, so that it can move.
pub fn is_pure(expression: Node<'_>, code: &str) -> bool {
    const CALLS: [&str; 13] = [
        "str",
        "int",
        "float",
        "len",
        "get",
        "getlist",
        "lower",
        "upper",
        "strip",
        "title",
        "join",
        "isoformat",
        "strftime",
    ];
    expression.inward().all(|node| match node.kind() {
        "call" => node.field("function").is_some_and(|callee| {
            CALLS.contains(&callee.field("attribute").unwrap_or(callee).text(code))
        }),
        kind => !matches!(kind, "await" | "yield" | "named_expression"),
    })
}

/// Whether code at `read` runs at most once for each time that the assignment does.
fn runs_once_after(read: Node<'_>, assignment: Node<'_>) -> bool {
    let mut between = read.outward().take_while(|outer| !outer.holds(assignment));
    between.all(|outer| {
        let is_iterated = outer.field("right").is_some_and(|items| items.holds(read));
        (!LOOPS.contains(&outer.kind()) || is_iterated) && !DEFERRED.contains(&outer.kind())
    })
}

/// The statement `name = …` of which this is the name.
fn assignment(name: Node<'_>) -> Option<Node<'_>> {
    let assignment = name.parent()?.of_kind("assignment")?;
    let is_single = assignment.field("right")?.kind() != "assignment"
        && assignment.parent()?.kind() == "expression_statement";
    (assignment.field("left") == Some(name) && is_single).then_some(assignment)
}

fn is_target(name: Node<'_>) -> bool {
    name.outward().take(4).any(|outer| match outer.kind() {
        "assignment" | "augmented_assignment" | "for_statement" | "for_in_clause" => {
            outer.field("left").is_some_and(|left| left.holds(name))
        }
        "named_expression" => outer.field("name") == Some(name),
        kind => matches!(kind, "as_pattern_target" | "delete_statement"),
    })
}

fn is_parameter(name: Node<'_>) -> bool {
    name.parent().is_some_and(|parent| {
        parent.kind().contains("parameter")
            && parent
                .named_child(0)
                .is_some_and(|first| first == name || parent.kind() == "parameters")
    })
}

/// Whether an identifier is not the name of an attribute or of a keyword argument.
fn is_variable(node: Node<'_>) -> bool {
    node.kind() == "identifier"
        && node.parent().is_none_or(|parent| match parent.kind() {
            "attribute" => parent.field("attribute") != Some(node),
            "keyword_argument" => parent.field("name") != Some(node),
            _ => true,
        })
}
