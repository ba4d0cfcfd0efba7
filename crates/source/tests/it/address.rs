use paths::AbsPath;
use terrane_source::{Source, map_source, source_for_unit};

fn unit_dir() -> AbsPath {
    AbsPath::new("/tmp/live/unit").expect("an absolute path")
}

/// The names are those that Terragrunt 1.0.6 gives.
#[test]
fn working_directories_are_terragrunts() {
    let cache = unit_dir().join(".terragrunt-cache");
    for (source, expected) in [
        (".", "LJHimg-mxRoqjUApjX6lMWMYS90"),
        ("../m//a/b", "z1FvkGZdI2R5BfkgsjrYeo8wvYM/a/b"),
        ("../m/", "z1FvkGZdI2R5BfkgsjrYeo8wvYM"),
        ("../m (1)", "4Hlli4wbug9X9FIPLPRILODS8dw"),
        ("../m(1)", "JpbPl9h-glImGHzJAFYnxqPwcSA"),
        ("../m(1)//x", "HcF1EFNiMZVeI4HL8NOqm0Vw2jE/x"),
        ("../m?ref=v1", "z1FvkGZdI2R5BfkgsjrYeo8wvYM"),
        ("/srv/./m//x", "xwHLV1DVm8sOhVX30kQlxlWho6g/x"),
        ("file:///srv/m/../n//x", "rxDxFkL2p6OtBRRMHrjr2LumMmU/x"),
        ("github.com/o/r//a?ref=v1", "sBFk3-t4Xv_8cVmD-CFLU4FQWao/a"),
        ("github.com/o/r/a//b", "sBFk3-t4Xv_8cVmD-CFLU4FQWao/a/b"),
        ("https://github.com/o/r.git//a?ref=v1", "sBFk3-t4Xv_8cVmD-CFLU4FQWao/a"),
        ("git::https://github.com/o/r//a?ref=v1", "V9Guw85Q4OdqVxE69w7MjeGrttg/a"),
        ("git::github.com/o/r", "sBFk3-t4Xv_8cVmD-CFLU4FQWao"),
        ("gitlab.com/o/r?ref=v1", "bzbOp7coocDGUv-ohoELxfi_9_U"),
        ("git@example.com:o/r.git//a?ref=v1", "XPofNkGFdzueHGDSNGqvlvjjOIM/a"),
        ("git::git@example.com:/o/r.git", "XPofNkGFdzueHGDSNGqvlvjjOIM"),
        ("git::ssh://git@example.com:22/o/r.git//a", "KZ4vyLbBddLNviET26IG9wCc-s8/a"),
        ("git::HTTPS://me:p%41ss!@example.com/My%20Project/_git/r//a?ref=v1", "ofPghy-QgFaqszs68jdqQsAb6U8/a"),
        ("git::../r//a?ref=v1", "u07HaHzMPZZMZF3Jo_mSHR-eb2c/a"),
        ("tfr:///o/n/aws//a?version=1.0.0", "uPXisnGm30zJZiihVVwerLt49W0/a"),
        ("https://example.com/m.zip//a", "3E6zHjiT1slHaOeEQSnxT5n68oM/a"),
        ("b.s3-eu-west-1.amazonaws.com/m.zip", "qyU59dB0algAa2hrVZDGdrelus4"),
        ("s3::https://s3.amazonaws.com/b/m.zip", "oYR0dhtXjXn_4z5V-CcBWMwCq3A"),
        ("https://www.googleapis.com/storage/v1/b/m.zip//a", "jDSiGYEh-hrhPGc8oEwQMq4Yd6M/a"),
    ] {
        let working = Source::parse(source, &unit_dir()).unwrap().working_dir(&unit_dir(), &cache);
        assert_eq!(working.dir, cache.join("Poi9erdVRiiiksp3LiC4hKXZB3Q").join(expected), "{source}");
    }
}

#[test]
fn prints_the_package_without_credentials() {
    for (source, shown) in [
        ("../m//a", "/tmp/live/m"),
        ("github.com/o/r//a?ref=topic/x", "git::https://github.com/o/r.git?ref=topic/x"),
        ("git@example.com:o/r.git?sshkey=c2VjcmV0", "git::ssh://git@example.com/o/r.git?sshkey=***"),
        ("git::https://token@example.com/r", "git::https://***@example.com/r"),
        ("https://me:p@ss@example.com/m.zip?sig=secret", "https://***@example.com/m.zip?sig=***"),
        (
            "git::https://me:secret@example.com/r//../x",
            "invalid source `git::https://***@example.com/r//../x`: the directory after `//` lies outside the package",
        ),
        (
            "git::https://me:se//cr?et@example.com/r",
            "invalid source `git::https://***@example.com/r`: a `/` in a password must be written as `%2F`, a `?` as `%3F`, and an `@` in a path as `%40`",
        ),
        ("github.com/o", "invalid source `github.com/o`: a repository is written as host/owner/name"),
    ] {
        let parsed = Source::parse(source, &unit_dir());
        assert_eq!(parsed.map_or_else(|error| error.to_string(), |source| source.to_string()), shown);
    }
}

#[test]
fn redirects_keep_the_subdirectory() {
    let map = [("git::ssh://git@example.com/o/r.git".to_owned(), "/local/".to_owned())];
    for (source, mapped, flagged) in [
        ("git::ssh://git@example.com/o/r.git//a/b?ref=v1", "/local//a/b", "/src//a/b"),
        ("git::ssh://git@example.com/o/r.git?ref=v1", "/local//r", "/src//r"),
        ("git::ssh://git@example.com/o/other.git//a", "git::ssh://git@example.com/o/other.git//a", "/src//a"),
    ] {
        assert_eq!(map_source(source, &map).unwrap(), mapped);
        assert_eq!(source_for_unit("/src//caller", source).unwrap(), flagged);
    }
    assert_eq!(source_for_unit("github.com/o/r?ref=v2", "../m//a").unwrap(), "github.com/o/r//a?ref=v2");
}
