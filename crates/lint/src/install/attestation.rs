//! GitHub's artifact attestations, which are Sigstore bundles.

use sigstore_verify::trust_root::{SIGSTORE_PRODUCTION_TRUSTED_ROOT, TrustedRoot};
use sigstore_verify::types::Bundle;
use sigstore_verify::{VerificationPolicy, Verifier};

use super::Failure;

const GITHUB_ACTIONS: &str = "https://token.actions.githubusercontent.com";

/// Succeeds when one of `bundles` proves that a workflow of the repository `source` made `artifact`.
pub(super) fn verify(artifact: &[u8], bundles: &[String], source: &str) -> Result<(), Failure> {
    let verifier = Verifier::new(&TrustedRoot::from_json(SIGSTORE_PRODUCTION_TRUSTED_ROOT)?)?;
    let policy = VerificationPolicy::any_identity().require_issuer(GITHUB_ACTIONS);
    let workflows = format!("https://{source}/").to_lowercase();
    let check = |bundle: &str| -> Result<(), Failure> {
        let verified = verifier.verify(artifact, &Bundle::from_json(bundle)?, &policy)?;
        match verified.identity().map(|identity| identity.as_str()).unwrap_or_default() {
            signer if signer.to_lowercase().starts_with(&workflows) => Ok(()),
            signer => Err(format!("it was made by {signer}").into()),
        }
    };
    let mut refusal = "the release has no attestation".to_owned();
    for bundle in bundles {
        match check(bundle) {
            Ok(()) => return Ok(()),
            Err(cause) => refusal = format!("the attestation of the checksums does not hold: {cause}"),
        }
    }
    Err(refusal.into())
}
