//! When a provisioner runs, and what it may use then.

use syntax::{Block, Body, Expr, Reference};

use super::Checker;
use super::references::written_reference;
use crate::declarations::argument;

/// The arguments whose value is a keyword, and their keywords.
const KEYWORDS: [(&str, [&str; 2]); 2] = [("when", ["create", "destroy"]), ("on_failure", ["continue", "fail"])];

const WITHDRAWN: [&str; 4] = ["chef", "habitat", "puppet", "salt-masterless"];

impl Checker<'_> {
    /// Checks those in the body of a `resource` or a `removed` block.
    pub(super) fn provisioners(&mut self, owner: &Body) {
        for provisioner in owner.blocks_of("provisioner") {
            for label in provisioner.labels.iter().filter(|label| WITHDRAWN.contains(&label.text.as_str())) {
                let summary = format!("The `{}` provisioner no longer exists", label.text);
                self.error(summary, label.span, "Run the tool with `remote-exec`.");
            }
            for (name, [one, other]) in KEYWORDS {
                if let Some(expr) = argument(&provisioner.body, name)
                    && !is_keyword(expr, one)
                    && !is_keyword(expr, other)
                {
                    self.error(format!("Invalid `{name}`"), expr.span, format!("Write `{one}` or `{other}`."));
                }
            }
            if runs_on_destroy(provisioner) {
                let connections = [owner, &provisioner.body].into_iter().flat_map(|it| it.blocks_of("connection"));
                connections.chain([provisioner]).for_each(|block| self.used_on_destroy(&block.body));
            }
        }
    }

    fn used_on_destroy(&mut self, body: &Body) {
        for attribute in body.attributes.iter().filter(|it| !is_keyword_argument(&it.name.text)) {
            if !eval::references(&attribute.value).into_iter().all(outlives_configuration) {
                let help = "It may use only `self`, `count.index`, `each.key`, `path` and `terraform`.";
                self.error("Invalid reference in a destroy-time provisioner", attribute.value.span, help);
            }
        }
    }
}

pub(super) fn is_keyword_argument(name: &str) -> bool {
    KEYWORDS.iter().any(|(argument, _)| *argument == name)
}

pub(super) fn runs_on_destroy(provisioner: &Block) -> bool {
    argument(&provisioner.body, "when").is_some_and(|when| is_keyword(when, "destroy"))
}

fn is_keyword(expr: &Expr, keyword: &str) -> bool {
    written_reference(expr).is_some_and(|word| word.steps.is_empty() && word.root.text == keyword)
}

fn outlives_configuration(reference: &Reference) -> bool {
    let member = reference.steps.first().and_then(|step| step.name()).map(|name| name.as_str());
    matches!(
        (reference.root.text.as_str(), member),
        ("self" | "path" | "terraform" | "tofu", _) | ("count", Some("index")) | ("each", Some("key"))
    )
}
