//! The token endpoint of an OAuth server.

use serde::Deserialize;

use crate::http::{Request, Response};
use crate::leases::Lease;
use crate::{Client, Error};

#[derive(Deserialize)]
struct Grant {
    access_token: String,
    expires_in: u32,
}

impl Client {
    pub(crate) fn access_token(&self, request: &Request) -> Result<Lease<String>, Error> {
        let grant: Grant = self.call(request, Response::json_refusal)?.json()?;
        Ok(Lease::for_seconds(grant.access_token, grant.expires_in))
    }
}
