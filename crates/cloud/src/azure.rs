//! Azure Blob Storage, with the credentials that the engine's `azurerm` backend takes.

mod blob;
mod login;

pub use blob::{Access, Container};
pub use login::{Login, Proof};

/// One of Azure's separate clouds.
#[derive(Clone, Copy, Hash)]
pub struct Cloud {
    pub storage_domain: &'static str,
    login_host: &'static str,
    management_host: &'static str,
}

impl Cloud {
    pub fn named(name: &str) -> Option<Self> {
        let (storage_domain, login_host, management_host) = match name {
            "public" | "global" => ("core.windows.net", "login.microsoftonline.com", "management.azure.com"),
            "usgovernment" => ("core.usgovcloudapi.net", "login.microsoftonline.us", "management.usgovcloudapi.net"),
            "china" => ("core.chinacloudapi.cn", "login.chinacloudapi.cn", "management.chinacloudapi.cn"),
            _ => return None,
        };
        Some(Self { storage_domain, login_host, management_host })
    }
}
