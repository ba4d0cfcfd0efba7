//! Packages in S3 and Google Cloud Storage: one archive, or the objects below a prefix.

use std::fs;
use std::io::Seek;

use cloud::aws::{self, Aws};
use cloud::google;
use cloud::http::Response;
use paths::AbsPath;

use super::Fetch;
use crate::archive::Unpacked;
use crate::checksum::Checksum;
use crate::{FetchError, Url};

const NO_OBJECT: FetchError = FetchError::Location("the bucket has no such object");

/// An object by its name, and perhaps its version.
type Get<'a> = &'a dyn Fn(&str, Option<&str>) -> Result<Option<Response>, cloud::Error>;
/// The names that start with a prefix.
type List<'a> = &'a dyn Fn(&str) -> Result<Vec<String>, cloud::Error>;

impl Fetch<'_> {
    pub(super) fn s3(&self, url: &Url) -> Result<AbsPath, FetchError> {
        let path = url.path();
        let place = S3Place::of(url.host(), &path).ok_or(FetchError::Location("it names no S3 bucket and key"))?;
        let parameter = |name| url.parameter(name).map(str::to_owned);
        let keys = parameter("aws_access_key_id").map(|access_key_id| aws::Credentials {
            access_key_id,
            secret_access_key: parameter("aws_access_key_secret").unwrap_or_default(),
            session_token: parameter("aws_access_token"),
        });
        let region = place.region.or(url.parameter("region")).unwrap_or("us-east-1").to_owned();
        let mut config =
            aws::Config { region: Some(region), keys, profile: parameter("aws_profile"), ..Default::default() };
        if place.region.is_none() {
            let scheme = if url.scheme() == "http" { "http" } else { "https" };
            config.endpoints.insert(aws::Service::S3, format!("{scheme}://{}", url.host()));
        }
        let aws = Aws::new(&self.client, config)?;
        let bucket = aws.bucket(place.bucket, true)?;
        let (get, list) = (|key: &str, version: Option<&str>| bucket.get(key, version), |key: &str| bucket.list(key));
        self.objects(url, place.key, url.parameter("version"), &get, &list)
    }

    /// `https://www.googleapis.com/storage/v1/BUCKET/NAME[#GENERATION]`
    pub(super) fn gcs(&self, url: &Url) -> Result<AbsPath, FetchError> {
        let (written, mut url) = (url.path(), url.clone());
        let (path, generation) =
            written.split_once('#').map_or((&*written, None), |(path, number)| (path, Some(number)));
        url.set_path(path);
        let (bucket, name) = match path.splitn(5, '/').collect::<Vec<_>>()[..] {
            ["", _, _, bucket, name] if url.host().ends_with(".googleapis.com") => (bucket, name),
            _ => return Err(FetchError::Location("it is not like https://www.googleapis.com/storage/v1/BUCKET/NAME")),
        };
        let login = google::Login {
            access_token: self.client.variable(&["GOOGLE_OAUTH_ACCESS_TOKEN"]).map(str::to_owned),
            ..Default::default()
        };
        let bucket = google::Bucket::new(&self.client, bucket, login, None);
        self.objects(&url, name, generation, &|name, generation| bucket.get(name, generation), &|name| {
            bucket.list(name)
        })
    }

    fn objects(
        &self,
        url: &Url,
        name: &str,
        version: Option<&str>,
        get: Get,
        list: List,
    ) -> Result<AbsPath, FetchError> {
        let download = self.download_of(url)?;
        let prefix = format!("{}/", name.trim_end_matches('/')).trim_start_matches('/').to_owned();
        let is_one_file = download.format.is_some() || download.checksum.is_some();
        let mut names = if is_one_file { Vec::new() } else { list(&prefix)? };
        names.retain(|name| !name.ends_with('/'));
        if names.is_empty() {
            return self.download(&download, || get(name, version)?.ok_or(NO_OBJECT));
        }

        let shelf = self.downloads(url)?;
        let _lock = shelf.lock()?;
        let staging = shelf.staging()?;
        let dir = AbsPath::new(staging.path())?;
        let (mut files, mut index) = (Unpacked::new(&dir), String::new());
        for name in &names {
            let mut file = self.receive(get(name, None)?.ok_or(NO_OBJECT)?, &shelf)?;
            index += &format!("{} {name:?}\n", Checksum::of(&file)?);
            file.rewind()?;
            files.add_file(name.strip_prefix(&prefix).unwrap_or(name), 0, file)?;
        }
        shelf.build(Checksum::of(index.as_bytes())?.hex(), |entry| {
            fs::remove_dir(entry)?;
            Ok(fs::rename(&dir, entry)?)
        })
    }
}

struct S3Place<'a> {
    /// `None` for a server that is not Amazon's.
    region: Option<&'a str>,
    bucket: &'a str,
    key: &'a str,
}

impl<'a> S3Place<'a> {
    /// Amazon's hosts are `[BUCKET.]s3[.REGION]` and `[BUCKET.]s3-REGION`. Otherwise the path starts with the bucket.
    fn of(host: &'a str, path: &'a str) -> Option<Self> {
        let path = path.strip_prefix('/')?;
        let Some(labels) = host.strip_suffix(".amazonaws.com").or(host.strip_suffix(".amazonaws.com.cn")) else {
            return path.split_once('/').map(|(bucket, key)| Self { region: None, bucket, key });
        };
        let (before, last) = labels.rsplit_once('.').unwrap_or(("", labels));
        let (bucket, region) = match last.strip_prefix("s3-") {
            Some(region) => (before, region),
            None if last == "s3" => (before, "us-east-1"),
            None => (before.strip_suffix("s3")?.trim_end_matches('.'), last),
        };
        let (bucket, key) = if bucket.is_empty() { path.split_once('/')? } else { (bucket, path) };
        Some(Self { region: Some(region), bucket, key })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn amazons_hosts() {
        for (address, region) in [
            ("s3.amazonaws.com/my.bucket/a/b", "us-east-1"),
            ("s3-eu-west-1.amazonaws.com/my.bucket/a/b", "eu-west-1"),
            ("s3.eu-west-1.amazonaws.com/my.bucket/a/b", "eu-west-1"),
            ("my.bucket.s3.amazonaws.com/a/b", "us-east-1"),
            ("my.bucket.s3-eu-west-1.amazonaws.com/a/b", "eu-west-1"),
            ("my.bucket.s3.cn-north-1.amazonaws.com.cn/a/b", "cn-north-1"),
        ] {
            let (host, path) = address.split_at(address.find('/').unwrap());
            let place = super::S3Place::of(host, path).unwrap();
            assert_eq!((place.region, place.bucket, place.key), (Some(region), "my.bucket", "a/b"), "{address}");
        }
    }
}
