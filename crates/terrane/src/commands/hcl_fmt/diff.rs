//! Formatting never adds, removes or moves a line, so a diff needs no search: it compares line with line.

const CONTEXT: usize = 3;

/// In Terragrunt's form, which puts `old` and `new` before the file's absolute path.
pub(super) fn unified(path: &str, old: &str, new: &str) -> String {
    // A last line that held only a BOM has no counterpart.
    let new_lines = new.split_inclusive('\n').chain([""]);
    let lines: Vec<(&str, &str)> = old.split_inclusive('\n').zip(new_lines).collect();
    let changed: Vec<usize> = (0..lines.len()).filter(|&index| lines[index].0 != lines[index].1).collect();
    let path = path.trim_start_matches('/');
    let mut diff = format!("diff old/{path} new/{path}\n--- old/{path}\n+++ new/{path}\n");
    for near in changed.chunk_by(|earlier, later| later - earlier <= 2 * CONTEXT) {
        let start = near[0].saturating_sub(CONTEXT);
        let hunk = &lines[start..lines.len().min(near[near.len() - 1] + CONTEXT + 1)];
        diff += &format!("@@ -{0},{1} +{0},{1} @@\n", start + 1, hunk.len());
        for run in hunk.chunk_by(|one, next| one.0 != one.1 && next.0 != next.1) {
            match run {
                [(old, new)] if old == new => push_line(&mut diff, ' ', old),
                _ => {
                    run.iter().for_each(|(old, _)| push_line(&mut diff, '-', old));
                    run.iter().for_each(|(_, new)| push_line(&mut diff, '+', new));
                }
            }
        }
    }
    diff
}

fn push_line(diff: &mut String, sign: char, line: &str) {
    diff.push(sign);
    diff.push_str(line);
    if !line.ends_with('\n') {
        diff.push_str("\n\\ No newline at end of file\n");
    }
}
