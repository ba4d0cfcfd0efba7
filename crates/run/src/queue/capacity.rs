//! How many engines the machine has room for.

use std::path::Path;

/// An engine with one large provider.
const MEMORY_PER_UNIT: u64 = 512 << 20;

/// A running unit's pipes and lock, with room to spare.
#[cfg(unix)]
const FILES_PER_UNIT: u64 = 8;

pub(super) fn units_at_once() -> usize {
    let available = sysinfo::System::new().map_or(u64::MAX, |mut system| {
        system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
        system.available_memory()
    });
    let memberships = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let memory = room_in_cgroups(&memberships, Path::new("/sys/fs/cgroup")).fold(available, u64::min);
    let units = memory / MEMORY_PER_UNIT;
    #[cfg(unix)]
    let units = match rustix::process::getrlimit(rustix::process::Resource::Nofile).current {
        Some(files) => units.min(files / FILES_PER_UNIT),
        None => units,
    };
    usize::try_from(units).unwrap_or(usize::MAX).max(1)
}

/// The bytes left under the limit of each control group that holds this process, at any level and of either version.
/// Cached files do not count as used, since the kernel gives them up.
fn room_in_cgroups<'a>(memberships: &'a str, mount: &'a Path) -> impl Iterator<Item = u64> + 'a {
    let groups = memberships.lines().filter_map(|line| line.split_once(':')?.1.split_once(':'));
    let groups = groups.filter_map(|(controllers, group)| match controllers {
        "" => Some((mount.to_owned(), group, "memory.max", "anon ")),
        _ if controllers.split(',').any(|name| name == "memory") => {
            Some((mount.join("memory"), group, "memory.limit_in_bytes", "total_rss "))
        }
        _ => None,
    });
    groups.flat_map(|(mount, group, limit_file, used_key)| {
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(move |group| {
            let read = |name| std::fs::read_to_string(mount.join(group).join(name)).ok();
            let limit: u64 = read(limit_file)?.trim().parse().ok()?;
            let used = read("memory.stat")
                .and_then(|stat| stat.lines().find_map(|line| line.strip_prefix(used_key)?.parse().ok()));
            Some(limit.saturating_sub(used.unwrap_or(0)))
        })
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    #[track_caller]
    fn check(memberships: &str, files: &[(&str, &str)], expected: Option<u64>) {
        let mount = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::create_dir_all(mount.path().join(name).parent().unwrap()).unwrap();
            fs::write(mount.path().join(name), text).unwrap();
        }
        assert_eq!(super::room_in_cgroups(memberships, mount.path()).min(), expected);
    }

    #[test]
    fn the_tightest_group_counts() {
        check("0::/\n", &[("memory.max", "max\n")], None);
        let nested =
            [("ci/memory.max", "900\n"), ("ci/memory.stat", "file 700\nanon 200\n"), ("ci/job/memory.max", "800\n")];
        check("0::/ci/job\n", &nested, Some(700));
        let old = [("memory/memory.limit_in_bytes", "500\n"), ("memory/memory.stat", "rss 1\ntotal_rss 100\n")];
        check("5:cpu:/x\n4:memory:/docker/abc\n", &old, Some(400));
    }
}
