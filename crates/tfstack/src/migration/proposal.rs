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
            match call.and_then(|call| Some((call, self.component_for_call(call, &addresses)?))) {
                Some((call, component)) => drop(proposal.modules.insert(call.to_owned(), component.to_owned())),
                None => addresses.into_iter().for_each(|address| self.propose_alone(address, &mut proposal)),
            }
        }
        proposal
    }

    /// The one that takes everything in the call and has its name, or else the only one that takes everything.
    fn component_for_call(&self, call: &str, addresses: &[&ResourceAddress]) -> Option<&str> {
        let takes_all = |component: &&str| {
            addresses.iter().all(|address| {
                let resource = ResourceAddress { modules: address.modules[1..].to_vec(), ..(*address).clone() };
                self.takes(component, address.modules[0].key.clone(), resource)
            })
        };
        let plain = |name: &str| name.to_lowercase().replace(['-', '_'], "");
        let namesake = self.component_names().find(|component| plain(component) == plain(call));
        match namesake {
            Some(_) => namesake.filter(takes_all),
            None => only(self.component_names().filter(takes_all).collect()).ok(),
        }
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
