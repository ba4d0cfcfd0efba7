//! The provider host. The engine is told that its providers are running already, at sockets of ours.

mod connection;
mod pool;
mod schema;
mod usage;

use std::sync::{Arc, OnceLock};
use std::thread;

use disk::Scratch;
use paths::AbsPath;
use plugin::grpc::Server;

use self::connection::Connection;
use self::pool::{Launcher, Pool};
use self::schema::SchemaSource;
pub(crate) use self::schema::Schemas;
pub use self::usage::StateTypes;
use self::usage::{SavedPlan, Usage};
use crate::lock_file::{Entry, LockFile};
use crate::notes::{self, Notes};
use crate::package::{Package, place};
use crate::requirements::{Required, Requirements};
use crate::site::reattach;
use crate::{Doubt, Providers, Site};

/// What the host needs to know of the engine's command.
pub struct Operation {
    /// It applies, so that provisioners may run.
    pub provisions: bool,
    /// It calls providers, and does not merely read their schemas.
    pub calls_providers: bool,
    /// It reads test files.
    pub reads_tests: bool,
    /// The saved plan that it applies or shows.
    pub plan: Option<AbsPath>,
    /// Without it, schemas are served whole.
    pub state_types: Option<StateTypes>,
}

/// Serves one engine process. Dropping it ends the providers, so it must outlast the engine.
pub struct Host {
    variables: Vec<(String, String)>,
    servers: Vec<Server>,
    hosted: Vec<Arc<Hosted>>,
    _sockets: Scratch,
}

/// One provider, for one engine process.
struct Hosted {
    address: String,
    pool: Pool,
    schema: SchemaSource,
    usage: Arc<Usage>,
}

/// A provider that passes the checks which the engine leaves out for one that it did not start.
struct Verified {
    program: AbsPath,
    hash: String,
    notes: Notes,
}

impl Providers {
    /// Starts the providers in the lock file, without waiting for them, and listens for the engine. Where there
    /// are none, `operation` is not called.
    pub fn host(&self, site: &Site<'_>, operation: impl FnOnce() -> Result<Operation, Doubt>) -> Result<Host, Doubt> {
        let lock_file = LockFile::read(site.dir)?;
        if lock_file.entries.is_empty() {
            return Err("no provider is locked".into());
        }
        let engine = site.engine()?;
        site.installation_settings(engine)?;
        let (operation, requirements) = (operation()?, Requirements::read(site, engine)?);
        let plan = operation.plan.as_ref().map(SavedPlan::read).transpose()?;
        check_unnoticed(site, &requirements, plan.as_ref(), operation.provisions)?;
        if let Some(address) = requirements.providers.keys().find(|it| !lock_file.entries.contains_key(*it)) {
            return Err(format!("{address} is not in the lock file").into());
        }
        let verify = |(address, entry): (&String, &Entry)| {
            self.verify(site, address, entry, &requirements).map_err(|doubt| format!("{address}: {doubt}"))
        };
        let verified = lock_file.entries.iter().map(verify).collect::<Result<Vec<_>, _>>()?;

        let state_types = operation.state_types.filter(|_| !(operation.reads_tests && site.has_tests()));
        let variables = Vec::from_iter(site.fewer_collections().filter(|_| state_types.is_some()));
        // A saved plan has modules of its own.
        let runs_this_tree = plan.is_none();
        let usage = Arc::new(Usage::new(requirements, plan, state_types));
        #[cfg(unix)]
        allow_more_open_files()?;
        let sockets = Scratch::for_sockets()?;
        let sockets_dir = sockets.path().clone();
        let mut host = Host { variables, servers: Vec::new(), hosted: Vec::new(), _sockets: sockets };
        for (address, Verified { program, hash, notes }) in lock_file.entries.into_keys().zip(verified) {
            let required = usage.requirements.providers.get(&address);
            let most_in_use = required.filter(|_| runs_this_tree).and_then(Required::most_configurations);
            let pool = Pool::new(Launcher::new(program, site, &sockets_dir, &self.runtime), most_in_use);
            if operation.calls_providers && required.is_some() {
                pool.spare();
            }
            let schema = SchemaSource::new(&self.schemas, notes, hash, site);
            host.hosted.push(Arc::new(Hosted { address, pool, schema, usage: Arc::clone(&usage) }));
        }
        host.listen(self, &sockets_dir)?;
        Ok(host)
    }

    fn verify(&self, site: &Site<'_>, address: &str, entry: &Entry, wanted: &Requirements) -> Result<Verified, Doubt> {
        if !wanted.allow(address, &entry.version) {
            return Err("the locked version is not a release that the modules allow".into());
        }
        let package = Package::at(place(&site.data_dir, address, &entry.version))?;
        let notes = Notes::about(site.store, address)?;
        let hash = package.hash(self, &notes)?;
        if !entry.hashes.is_empty() && !entry.hashes.contains(&hash) {
            return Err("its package does not match the lock file".into());
        }
        // This marks a stored package as used.
        notes.shelf.find(&notes::name("package", [&hash]));
        Ok(Verified { program: package.program(address).ok_or("its package has no program")?, hash, notes })
    }
}

fn check_unnoticed(
    site: &Site<'_>,
    tree: &Requirements,
    plan: Option<&SavedPlan>,
    provisions: bool,
) -> Result<(), Doubt> {
    if let Some((name, _)) = site.variables().find(|(name, _)| name.starts_with("TF_LOG")) {
        return Err(format!("{name} is set").into());
    }
    let root = tree.modules.last();
    let mut backends = root.and_then(|root| root.settings.backend.as_ref()).into_iter();
    if backends.any(|block| block.kind.text == "cloud" || block.labels.iter().any(|kind| kind.text == "remote")) {
        return Err("the backend may run the command remotely".into());
    }
    let mut blocks = root.iter().flat_map(|root| &root.files).flat_map(|file| &file.blocks);
    if blocks.any(|block| block.kind.text == "terraform" && block.body.blocks_of("state_store").next().is_some()) {
        return Err("a provider keeps the state".into());
    }
    let mut provisioners = tree.modules.iter().flat_map(|module| module.provisioners());
    if provisions && (provisioners.any(|kind| kind == "local-exec") || plan.is_some_and(SavedPlan::has_local_exec)) {
        return Err("a `local-exec` would inherit the host's variables".into());
    }
    if provisions && plan.is_none() && tree.providers.values().any(|it| it.most_configurations().is_none()) {
        return Err("a provider with `for_each` would keep the plan's processes during the apply".into());
    }
    Ok(())
}

/// Each provider holds a dozen files of this process open, or more. To run out of them would break off an `apply`, and a
/// shell on macOS allows 256.
#[cfg(unix)]
fn allow_more_open_files() -> Result<(), Doubt> {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    const ENOUGH: u64 = 4096;
    const WANTED: u64 = if cfg!(target_os = "macos") { 10_240 } else { 65_536 };
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let allowed = maximum.map_or(WANTED, |maximum| maximum.min(WANTED));
    if allowed < ENOUGH {
        return Err(format!("only {allowed} files may be open").into());
    }
    if current.is_some_and(|current| current < allowed) {
        setrlimit(Resource::Nofile, Rlimit { current: Some(allowed), maximum })?;
    }
    Ok(())
}

impl Host {
    /// For the engine alone.
    pub fn variables(&self) -> &[(String, String)] {
        &self.variables
    }

    /// What became of the providers that failed under the engine: for a crash, its trace.
    pub fn failures(&self) -> Vec<String> {
        let failures = self.hosted.iter().flat_map(|hosted| {
            hosted.pool.failures().into_iter().map(|failure| format!("The provider {} {failure}", hosted.address))
        });
        failures.collect()
    }

    fn listen(&mut self, providers: &Providers, dir: &AbsPath) -> Result<(), Doubt> {
        let engine = Arc::new(OnceLock::new());
        let mut protocols = Vec::new();
        for (index, hosted) in self.hosted.iter().enumerate() {
            // As long as the name of a provider's own socket, so that a path that is too long fails here.
            let (path, engine, served) =
                (dir.join(&format!("host{index:012}")), Arc::clone(&engine), Arc::clone(hosted));
            self.servers.push(Server::listen(&providers.runtime, path.as_path(), move |peer| {
                is_engine(&engine, peer).then(|| Connection::service(&served))
            })?);
            protocols.push(hosted.schema.protocol(&hosted.pool)?);
        }
        let all = self.hosted.iter().zip(protocols).zip(&self.servers);
        let all =
            all.map(|((hosted, protocol), server)| (hosted.address.as_str(), protocol, server.address().as_str()));
        self.variables.push(reattach(all));
        Ok(())
    }
}

/// The first process to connect is the engine, whose id a version manager may hide. A peer that has hung up already, as
/// the engine's probe does, may have no id.
fn is_engine(engine: &OnceLock<u32>, peer: Option<u32>) -> bool {
    peer.is_some_and(|peer| *engine.get_or_init(|| peer) == peer)
}

impl Drop for Host {
    fn drop(&mut self) {
        self.servers.clear();
        let processes = self.hosted.iter().flat_map(|hosted| hosted.pool.close());
        thread::scope(|scope| processes.for_each(|process| drop(scope.spawn(move || process.end()))));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_process_with_an_id_is_served() {
        let engine = OnceLock::new();
        let served = [None, Some(7), Some(8), None, Some(7)].map(|peer| is_engine(&engine, peer));
        assert_eq!(served, [false, true, false, false, true]);
    }
}
