//! Lowers the ways to set an attribute by its name, such as `setattr`, to assignments.

use crate::syntax::form::{ATTRIBUTES, Argument, Constant, Expr, Kind, Passing, Pattern, Span};

type Entry = (Option<Expr>, Expr);

/// `setattr(owner, name, value)` and `owner.__dict__.update(values)`. Any other stays a call.
pub fn call(mut callee: Expr, arguments: Vec<Argument>) -> Kind {
    if let Kind::Member(receiver, method) = &mut callee.kind
        && method == "update"
        && let Some(owner) = take_owner(receiver)
    {
        return assign(owner, arguments.into_iter().map(entry).collect());
    }
    let sets = match &callee.kind {
        Kind::Name(name) => name == "setattr",
        Kind::Member(_, name) => name == "__setattr__",
        _ => false,
    };
    let is_plain = |argument: &Argument| argument.passing == Passing::Positional;
    if !sets || !arguments.iter().all(is_plain) {
        return Kind::Call(callee.into(), arguments);
    }
    match <[Argument; 3]>::try_from(arguments) {
        Ok([owner, name, value]) => assign(owner.value, vec![(Some(name.value), value.value)]),
        Err(arguments) => Kind::Call(callee.into(), arguments),
    }
}

/// `owner.__dict__[name] = value` and `owner.__dict__ = values`. Any other stays as it is.
pub fn assignment(mut target: Pattern, value: Expr) -> Kind {
    if let Pattern::Place(place) = &mut target {
        if let Some(owner) = take_owner(place) {
            return assign(owner, vec![(None, value)]);
        }
        if let Kind::Index(map, name) = &mut place.kind
            && let Some(owner) = take_owner(map)
        {
            return assign(owner, vec![(Some(take(name)), value)]);
        }
    }
    Kind::Assign(target, value.into())
}

/// The object in `owner.__dict__` or `vars(owner)`.
fn take_owner(map: &mut Expr) -> Option<Expr> {
    match &mut map.kind {
        Kind::Member(owner, name) if name == "__dict__" => Some(take(owner)),
        Kind::Call(callee, arguments) if matches!(&callee.kind, Kind::Name(name) if name == "vars") => {
            Some(arguments.pop()?.value)
        }
        _ => None,
    }
}

fn take(expr: &mut Expr) -> Expr {
    std::mem::replace(expr, Expr::none(expr.span))
}

fn entry(Argument { passing, value }: Argument) -> Entry {
    let key = match passing {
        Passing::Keyword(name) => Some(Kind::Constant(Constant::Text(name))),
        _ => None,
    };
    (key.map(|key| Expr::new(key, value.span)), value)
}

fn assign(owner: Expr, mut entries: Vec<Entry>) -> Kind {
    let span = owner.span;
    let (field, value) = match &mut entries[..] {
        [(Some(key), value)] if let Kind::Constant(Constant::Text(name)) = &key.kind => {
            (name.clone(), take(value))
        }
        all => {
            let spans = all.iter().map(|(_, value)| value.span);
            let whole = spans.reduce(Span::to).unwrap_or(span);
            (ATTRIBUTES.into(), Expr::new(Kind::Map(entries), whole))
        }
    };
    let place = Expr::new(Kind::Member(owner.into(), field), span);
    Kind::Assign(Pattern::Place(place.into()), value.into())
}
