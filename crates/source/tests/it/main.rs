mod address;
mod store;
mod version;
