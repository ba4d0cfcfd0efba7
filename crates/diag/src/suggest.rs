/// The name in `known` that `written` is most likely a slip for.
pub fn closest<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let tolerance = (written.len() / 3).clamp(1, 3);
    let lowercase = written.to_lowercase();
    known
        .into_iter()
        .filter(|name| *name != written && name.len().abs_diff(written.len()) <= tolerance)
        .map(|name| (strsim::osa_distance(&lowercase, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= tolerance && distance < written.len())
        .min()
        .map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::closest;

    #[test]
    fn suggests_only_what_is_near() {
        assert_eq!(closest("regoin", ["zone", "region"]), Some("region"));
        assert_eq!(closest("Name", ["name"]), Some("name"));
        assert_eq!(closest("cidr", ["zone", "region"]), None);
        assert_eq!(closest("a", ["b"]), None);
    }
}
