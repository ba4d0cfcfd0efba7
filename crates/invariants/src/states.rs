use std::sync::{Arc, LazyLock};

use diag::Diagnostics;
use module::{Loader, Located, Locator, Request};
use paths::AbsPath;
use state::Snapshot;
use tfstack::{Detail, Input, Mapping, OldState, Stack, describe};

/// A stack's state that can be shown in full can be shown in brief.
pub fn stack_state(bytes: &[u8]) {
    let [brief, full] = [Detail::Id, Detail::Attributes].map(|detail| describe(bytes, detail));
    assert!(brief.is_ok() || full.is_err());
}

/// A root module's state gives outputs or an error. Whatever it migrates to can be read.
pub fn engine_state(text: &str) {
    const MAPPING: &str = r#"{"modules": {"app": "app"}, "resources": {"cloud_box.one": "component.app"}}"#;
    static STACK: LazyLock<Stack> = LazyLock::new(|| {
        let dir = AbsPath::new(env!("CARGO_MANIFEST_DIR")).unwrap().join("stack");
        Stack::load(&dir, &Loader::new(Arc::default()), &OnlyLocal).unwrap()
    });

    let _ = Snapshot::read(text.as_bytes()).and_then(|snapshot| snapshot.outputs());
    let Ok(state) = OldState::parse(text, "state") else { return };
    let mapping = Mapping::parse(&diag::Sources::default().add("mapping", MAPPING)).unwrap();
    if let Ok(migration) = STACK.migrate(&[Input { state, mapping }]) {
        describe(&migration.encode(), Detail::Attributes).unwrap();
    }
}

struct OnlyLocal;

impl Locator for OnlyLocal {
    fn locate(&self, _: &Request<'_>) -> Result<Option<Located>, Diagnostics> {
        Ok(None)
    }
}
