//! What all calls share, seen through one environment.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::http::Connections;

/// Environment variables by name.
pub type Environment = BTreeMap<String, String>;

/// Makes requests as a program would that was started with a given environment. Clones share their connections.
#[derive(Clone)]
pub struct Client {
    pub(crate) shared: Arc<Shared>,
    environment: Arc<Environment>,
}

#[derive(Default)]
pub(crate) struct Shared {
    pub(crate) connections: Connections,
}

impl Client {
    /// Proxies and credentials come from `environment` alone, never from that of the process.
    pub fn new(environment: Environment) -> Self {
        Self { shared: Arc::default(), environment: Arc::new(environment) }
    }

    /// A client on the same connections, for a program with another environment.
    pub fn with_environment(&self, environment: Environment) -> Self {
        Self { shared: Arc::clone(&self.shared), environment: Arc::new(environment) }
    }

    /// The first of these variables that is set and not empty.
    pub fn variable(&self, names: &[&str]) -> Option<&str> {
        names.iter().filter_map(|name| self.environment.get(*name)).map(String::as_str).find(|value| !value.is_empty())
    }
}
