//! Creating the bucket and the lock table that a backend needs, as Terragrunt's own settings describe them.

mod protection;
mod s3;

use std::time::Duration;

use cloud::Error;
use cloud::google::NewBucket;

use self::s3::S3Setup;
use crate::backend::{Gcs, S3};
use crate::settings::Settings;
use crate::{Backend, Place, Unreadable};

/// Settings that have no bearing on the bucket.
const OF_THE_STATE_ALONE: [&str; 3] = ["key", "sse_customer_key", "encryption_key"];

pub struct Bootstrap(Setup);

enum Setup {
    S3(Box<S3Setup>),
    Gcs(Box<(Gcs, NewBucket)>),
}

/// Something to be done only with consent.
pub enum Change<'a> {
    Create { bucket: &'a str },
    Update { bucket: &'a str, lacking: &'a [&'static str] },
}

#[derive(Debug, thiserror::Error)]
pub enum BootstrapError {
    #[error("the bucket `{0}` does not exist, and was not to be created")]
    Declined(String),
    #[error("{0} is not ready after five minutes")]
    Slow(String),
    #[error(transparent)]
    Settings(#[from] Unreadable),
    #[error(transparent)]
    Cloud(#[from] Error),
}

type Consent<'a> = &'a dyn Fn(Change<'_>) -> bool;

impl Bootstrap {
    /// `backend` has Terragrunt's settings as well as the engine's. `None` when it has nothing to create.
    pub fn new(backend: &Backend, place: Place<'_>) -> Result<Option<Self>, Unreadable> {
        let client = place.client.clone().in_directory(place.working_dir.as_path());
        let settings = Settings::new(&backend.settings, &client);
        let setup = match backend.kind.as_str() {
            "s3" => Setup::S3(Box::new(S3Setup::new(S3::new(&settings, place.workspace)?, &settings))),
            "gcs" if !settings.is_on("skip_bucket_creation") => {
                let new = NewBucket {
                    project: settings.text("project").unwrap_or_default(),
                    location: settings.text("location").unwrap_or_default(),
                    labels: settings.map("gcs_bucket_labels"),
                    is_versioned: !settings.is_on("skip_bucket_versioning"),
                    has_uniform_access: settings.is_on("enable_bucket_policy_only"),
                };
                Setup::Gcs(Box::new((Gcs::new(&settings, place.workspace)?, new)))
            }
            _ => return Ok(None),
        };
        // Any other fault could put the bucket in another account or cloud.
        settings.fault_except(&OF_THE_STATE_ALONE).map_or(Ok(Some(Self(setup))), Err)
    }

    /// The bucket or table that has yet to be created.
    pub fn missing(&self) -> Result<Option<String>, Error> {
        match &self.0 {
            Setup::S3(setup) => setup.missing(),
            Setup::Gcs(setup) => match setup.0.bucket.is_versioned() {
                Err(Error::NoBucket(name)) => Ok(Some(format!("bucket `{name}`"))),
                found => found.map(|_| None),
            },
        }
    }

    /// Creates what is missing, and gives an existing S3 bucket the protections that it lacks.
    pub fn apply(&self, consent: Consent<'_>) -> Result<(), BootstrapError> {
        let (gcs, new) = match &self.0 {
            Setup::S3(setup) => return setup.apply(consent),
            Setup::Gcs(_) if self.missing()?.is_none() => return Ok(()),
            Setup::Gcs(setup) => &**setup,
        };
        for (name, value) in [("project", &new.project), ("location", &new.location)] {
            if value.is_empty() {
                return Err(Unreadable::Missing(name).into());
            }
        }
        ask_to_create(gcs.bucket.name(), consent)?;
        Ok(gcs.bucket.create_bucket(new)?)
    }
}

fn ask_to_create(bucket: &str, consent: Consent<'_>) -> Result<(), BootstrapError> {
    if consent(Change::Create { bucket }) { Ok(()) } else { Err(BootstrapError::Declined(bucket.to_owned())) }
}

/// What has been created takes a while to be usable.
fn wait_for(what: &str, is_ready: impl Fn() -> Result<bool, Error>) -> Result<(), BootstrapError> {
    for _ in 0..300 {
        if is_ready()? {
            return Ok(());
        }
        std::thread::sleep(Duration::from_secs(1));
    }
    Err(BootstrapError::Slow(format!("`{what}`")))
}
