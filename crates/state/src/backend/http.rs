//! The `http` backend.

use cloud::Client;
use cloud::http::{Request, Response, shown};

use crate::settings::Settings;
use crate::{Location, Unreadable};

pub(crate) struct Http {
    client: Client,
    address: String,
    request: Request,
}

impl Http {
    pub(crate) fn new(settings: &Settings<'_>, workspace: &str) -> Result<Self, Unreadable> {
        if workspace != "default" {
            return Err(Unreadable::Missing("workspaces"));
        }
        settings.ignore(&["lock_address", "lock_method", "unlock_address", "unlock_method", "update_method"]);
        settings.ignore(&["retry_max", "retry_wait_max", "retry_wait_min"]);
        let text = |name: &str| settings.text_or(name, &[&format!("TF_HTTP_{}", name.to_ascii_uppercase())]);
        for name in ["client_ca_certificate_pem", "client_certificate_pem", "client_private_key_pem"] {
            text(name).and_then(|_| settings.distrust::<()>(name));
        }
        if settings.is_on("skip_cert_verification") {
            settings.distrust::<()>("skip_cert_verification");
        }
        let address = text("address").ok_or(Unreadable::Missing("address"))?;
        let headers = settings.map("headers").into_iter();
        let mut request = headers.fold(Request::get(&address), |request, (name, value)| request.header(&name, value));
        if let (Some(user), password) = (text("username"), text("password")) {
            request = request.basic_auth(&user, &password.unwrap_or_default());
        }
        Ok(Self { client: settings.client.clone(), address, request })
    }

    pub(crate) fn location(&self) -> Location {
        Location::Url(self.address.clone())
    }

    pub(crate) fn get(&self) -> Result<Option<Response>, cloud::Error> {
        let response = self.client.send(&self.request)?;
        // The engine takes its password and headers to more places than Terrane does, and may get another answer.
        if shown(response.url()) != shown(&self.address) {
            return Err(cloud::Error::Unexpected {
                address: shown(&self.address),
                expected: "a state, but a redirect",
            });
        }
        match response.status() {
            204 | 404 => Ok(None),
            _ => response.require_success().map(Some),
        }
    }
}
