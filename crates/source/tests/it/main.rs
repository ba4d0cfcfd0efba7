mod address;
mod version;
