//! A first mapping, guessed from names.

use std::collections::BTreeMap;

use diag::Span;

use super::OldState;
use super::mapping::Destination;
use crate::Stack;
use crate::address::{Instance, Key, ResourceAddress};
use crate::declarations::name;

/// Serializes as a mapping file. Every entry in it would be accepted.
#[derive(Default, serde::Serialize)]
pub struct Proposal {
    modules: BTreeMap<String, String>,
    resources: BTreeMap<String, String>,
    /// The addresses that are left to decide, each with the components that would take it as it is.
    #[serde(skip)]
    pub undecided: BTreeMap<String, Vec<String>>,
}

impl Stack {
    pub fn propose_mapping(&self, state: &OldState) -> Proposal {
        let mut by_call: BTreeMap<Option<&str>, Vec<&ResourceAddress>> = BTreeMap::new();
        for address in state.objects.iter().map(|object| &object.address) {
            by_call.entry(address.modules.first().map(|call| call.name.as_str())).or_default().push(address);
        }
        let mut proposal = Proposal::default();
        for (call, addresses) in by_call {
            let home = call.and_then(|call| Some((call, self.component_for_call(call, &addresses)?)));
            proposal.modules.extend(home.map(|(call, component)| (call.to_owned(), component.to_owned())));
            let left = addresses.into_iter().filter(|it| !home.is_some_and(|(_, home)| self.takes_from_call(home, it)));
            left.for_each(|address| self.propose_alone(address, &mut proposal));
        }
        proposal
    }

    /// The one that has the call's name and takes something in it, or else the only one that takes everything.
    fn component_for_call(&self, call: &str, addresses: &[&ResourceAddress]) -> Option<&str> {
        let plain = |name: &str| name.to_lowercase().replace(['-', '_'], "");
        let namesake = self.component_names().find(|component| *component == call);
        match namesake.or_else(|| self.component_names().find(|component| plain(component) == plain(call))) {
            Some(namesake) => addresses.iter().any(|it| self.takes_from_call(namesake, it)).then_some(namesake),
            None => {
                let takes_all = |component: &&str| addresses.iter().all(|it| self.takes_from_call(component, it));
                only(self.component_names().filter(takes_all).collect()).ok()
            }
        }
    }

    /// Whether the component can stand for the first call in `address`.
    fn takes_from_call(&self, component: &str, address: &ResourceAddress) -> bool {
        let resource = ResourceAddress { modules: address.modules[1..].to_vec(), ..address.clone() };
        self.takes(component, address.modules[0].key.clone(), resource)
    }

    fn propose_alone(&self, address: &ResourceAddress, proposal: &mut Proposal) {
        let takers = self.component_names().filter(|component| self.takes(component, Key::None, address.clone()));
        match only(takers.map(|component| format!("component.{component}")).collect()) {
            Ok(component) => drop(proposal.resources.insert(address.to_string(), component)),
            Err(candidates) => drop(proposal.undecided.insert(address.to_string(), candidates)),
        }
    }

    fn takes(&self, component: &str, key: Key, resource: ResourceAddress) -> bool {
        self.provider_at(
            &Destination { component: Instance { name: component.into(), key }, resource },
            Span::default(),
        )
        .is_ok()
    }

    fn component_names(&self) -> impl Iterator<Item = &str> {
        self.declarations.blocks("component").map(|(_, block)| name(block))
    }
}

fn only<T>(candidates: Vec<T>) -> Result<T, Vec<T>> {
    <[T; 1]>::try_from(candidates).map(|[one]| one)
}
