//! Drives and shares. This is compiled on every system, so that its tests run there.

/// With `/` for `\`, without the `\\?\` of a resolved path, and with a `/` after a share's name.
pub(crate) fn respelled(path: &str) -> String {
    let path = path.replace('\\', "/");
    let path = match path.strip_prefix("//?/") {
        Some(rest) => rest.strip_prefix("UNC/").map_or_else(|| rest.to_owned(), |share| format!("//{share}")),
        None => path,
    };
    if path.starts_with("//") && path.matches('/').count() == 3 { path + "/" } else { path }
}

/// The `C:/` or `//server/share/` that starts an absolute path.
pub(crate) fn volume(absolute: &str) -> &str {
    let slashes = if absolute.starts_with("//") { 4 } else { 1 };
    absolute.match_indices('/').nth(slashes - 1).map_or(absolute, |(at, _)| &absolute[..=at])
}

pub(crate) fn on_one_volume(one: &str, other: &str) -> bool {
    volume(one).eq_ignore_ascii_case(volume(other))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_has_its_volume() {
        for (written, path, root) in [
            (r"C:\a\b", "C:/a/b", "C:/"),
            (r"\\?\C:\a", "C:/a", "C:/"),
            (r"\\server\share\a\b", "//server/share/a/b", "//server/share/"),
            (r"\\?\UNC\server\share", "//server/share/", "//server/share/"),
        ] {
            assert_eq!((respelled(written).as_str(), volume(path)), (path, root));
        }
        assert!(on_one_volume("c:/a", "C:/b") && !on_one_volume("C:/a", "D:/a"));
    }
}
