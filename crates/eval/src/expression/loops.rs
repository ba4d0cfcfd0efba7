use diag::{Diagnostic, Span};
use rustc_hash::FxHashMap;
use syntax::{Expr, For, ForClause};
use value::{Kind, MAX_SIZE, Marks, SmolStr, Type, Value};

use super::{Evaluator, anything};
use crate::limits;

/// What a `for` has produced so far.
#[derive(Default)]
struct Produced {
    elements: Vec<Value>,
    groups: Vec<(SmolStr, Vec<Value>)>,
    group_of_key: FxHashMap<SmolStr, usize>,
    marks: Marks,
    /// Whether an unknown key or condition leaves the shape of the result open.
    open: bool,
}

impl Evaluator<'_> {
    pub(super) fn for_expression(&mut self, each: &For, span: Span) -> Value {
        let collection = self.collection(&each.clause);
        let mut produced = Produced { marks: collection.marks(), ..Produced::default() };
        if collection.is_untyped() {
            return collection;
        }
        let earlier = self.faults.len();
        if let Some(condition) = &each.condition {
            // HCL checks the condition once with unknown variables, so it can fail even when there are no members.
            let trial = self.with_variables(&each.clause, anything(), anything(), |this| this.filter(condition));
            if self.faults.len() > earlier {
                return anything();
            }
            if !collection.is_known() {
                produced.marks |= trial.marks();
            }
        }
        self.for_each_member(&each.clause, &collection, span, |this| this.produce(each, &mut produced));
        self.blame(earlier, produced.marks);
        let result = if produced.open || !collection.is_known() {
            anything()
        } else if each.key.is_none() {
            Value::tuple(produced.elements)
        } else {
            let member = |mut group: Vec<Value>| if each.groups { Value::tuple(group) } else { group.swap_remove(0) };
            Value::object(produced.groups.into_iter().map(|(key, group)| (key, member(group))))
        };
        result.with_marks(produced.marks)
    }

    /// The value to loop over. It is an untyped unknown when nothing can be said of the loop.
    pub(super) fn collection(&mut self, clause: &ForClause) -> Value {
        let collection = self.expr(&clause.collection);
        let shape = collection.shape();
        if !collection.is_null() && (shape.is_sequence() || shape.is_mapping() || shape == Type::Dynamic) {
            return collection;
        }
        let help = format!("`for` needs a list, set, tuple, map or object, but this is {}.", collection.describe());
        self.fail(Diagnostic::error("Nothing to loop over", clause.collection.span).help(help), collection.marks())
    }

    /// Runs `body`, which gives the size of what it produced, with the variables set to each member in turn. Only the
    /// first turn that fails is reported.
    pub(super) fn for_each_member(
        &mut self,
        clause: &ForClause,
        collection: &Value,
        span: Span,
        mut body: impl FnMut(&mut Self) -> usize,
    ) {
        let was_secret = self.secret;
        self.secret |= collection.marks().contains(Marks::SENSITIVE);
        let (earlier, mut size) = (self.faults.len(), 0);
        for (index, member) in collection.members().enumerate() {
            let key = match collection.kind() {
                Kind::Map(entries) | Kind::Object(entries) if clause.key_variable.is_some() => {
                    entries[index].0.clone().into()
                }
                Kind::Set(_) => member.clone(),
                _ => index.into(),
            };
            let (before, held) = (self.faults.len(), self.held);
            size += self.with_variables(clause, key, member.clone(), &mut body);
            // What the turn produced is in `size`, and the rest is gone.
            self.held = held;
            if before > earlier {
                let blame = self.faults.drain(before..).map(|fault| fault.blame).collect();
                self.blame(earlier, blame);
            }
            self.spend(1, span);
            if size > MAX_SIZE {
                self.exceed(limits::too_large(span));
            }
            if self.exceeded.is_some() {
                break;
            }
        }
        self.blame(earlier, collection.marks());
        self.secret = was_secret;
    }

    fn with_variables<T>(
        &mut self,
        clause: &ForClause,
        key: Value,
        value: Value,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.variables.len();
        self.variables.extend(clause.key_variable.as_ref().map(|name| (name.text.clone(), key)));
        self.variables.push((clause.value_variable.text.clone(), value));
        let result = body(self);
        self.variables.truncate(outer);
        result
    }

    fn filter(&mut self, condition: &Expr) -> Value {
        self.required(condition, &Type::Bool, "Invalid condition")
    }

    /// One turn of the loop. Gives the size of what it added.
    fn produce(&mut self, each: &For, produced: &mut Produced) -> usize {
        if let Some(condition) = &each.condition {
            let included = self.filter(condition);
            produced.marks |= included.marks();
            produced.open |= !included.is_known();
            if included.as_bool() != Some(true) {
                return 0;
            }
        }
        let Some(written_key) = &each.key else {
            return produced.elements.push_mut(self.expr(&each.value)).size();
        };
        let key = self.required(written_key, &Type::String, "Invalid key");
        produced.marks |= key.marks();
        let Some(name) = key.as_text() else {
            produced.open = true;
            return 0;
        };
        let value = self.expr(&each.value);
        let size = name.len() + value.size();
        let group = *produced.group_of_key.entry(name.clone()).or_insert(produced.groups.len());
        match produced.groups.get_mut(group) {
            None => produced.groups.push((name.clone(), vec![value])),
            Some((_, group)) if each.groups => group.push(value),
            Some(_) => {
                let which = if produced.marks.contains(Marks::SENSITIVE) {
                    "the same key".to_owned()
                } else {
                    format!("{name:?}")
                };
                let help = format!("Two members give {which}. To collect their values, write `...` after the value.");
                self.fail(Diagnostic::error("Duplicate key", written_key.span).help(help), produced.marks);
            }
        }
        size
    }
}
