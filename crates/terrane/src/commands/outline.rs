//! A tree of labels, drawn with lines.

/// Labels with their children. The first is the root.
pub(super) struct Outline(pub(super) Vec<(String, Vec<usize>)>);

pub(super) const ROOT: usize = 0;

impl Outline {
    pub(super) fn new(root: String) -> Self {
        Self(vec![(root, Vec::new())])
    }

    pub(super) fn add(&mut self, parent: usize, label: String) -> usize {
        let index = self.0.len();
        self.0.push((label, Vec::new()));
        self.0[parent].1.push(index);
        index
    }

    pub(super) fn render(&self) -> String {
        let mut text = String::new();
        let mut pending = vec![(ROOT, String::new(), String::new())];
        while let Some((index, branch, indent)) = pending.pop() {
            let (label, children) = &self.0[index];
            text += &format!("{branch}{label}\n");
            for (from_last, &child) in children.iter().rev().enumerate() {
                let (branch, below) = if from_last == 0 { ("╰── ", "    ") } else { ("├── ", "│   ") };
                pending.push((child, format!("{indent}{branch}"), format!("{indent}{below}")));
            }
        }
        text
    }
}
