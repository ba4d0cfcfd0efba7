use paths::AbsPath;
use terrane_state::{Backend, Place, Snapshot, StateError, parse_engine_outputs};
use value::{Value, json};

fn shown(outputs: Result<Value, StateError>) -> String {
    match outputs {
        Ok(value) => format!("{} {}", value.ty(), json::to_string(&value).expect("a known value")),
        Err(error) => error.to_string(),
    }
}

#[test]
fn only_a_whole_plain_state_gives_outputs() {
    for (state, expected) in [
        (
            r#"{"version":4,"outputs":{"a":{"value":[9007199254740993],"type":["set","number"]}},"resources":[{}]}"#,
            r#"object({a = set(number)}) {"a":[9007199254740993]}"#,
        ),
        (r#"{"version":4,"outputs":{},"resources":[]}"#, "object({}) {}"),
        (r#"{"version":4,"outputs":{},"resources":[{"#, "it is empty or cut short"),
        ("", "it is empty or cut short"),
        ("\u{feff}{}", "it was saved with a byte order mark, or as UTF-16, and must be plain UTF-8"),
        ("{}", "it is not in the engine's format"),
        (r#"{"version":5,"outputs":{}}"#, "it is in format version 5"),
        (r#"{"serial":1,"lineage":"x","encrypted_data":"","encryption_version":"v0"}"#, "it is encrypted"),
        (r#"{"version":4,"outputs":{"a":{"value":[],"type":"string"}}}"#, "the output `a` is not of its stated type"),
    ] {
        assert_eq!(shown(Snapshot::read(state.as_bytes()).and_then(|state| state.outputs())), expected);
    }
}

#[test]
fn text_around_the_engines_json_is_dropped() {
    let printed = b"Enabling CSM\n{\"a\": {\"sensitive\": true, \"type\": \"string\", \"value\": \"x\"}}\nbye\n";
    assert_eq!(shown(parse_engine_outputs(printed)), r#"object({a = string}) {"a":"x"}"#);
    assert_eq!(shown(parse_engine_outputs(b"")), "it is not in the engine's format");
}

#[test]
fn local_state_is_found_from_the_working_directory() {
    for (settings, workspace, expected) in [
        ("{}", "default", "/work/terraform.tfstate"),
        (r#"{"path":"../s.json","workspace_dir":null}"#, "default", "/s.json"),
        (r#"{"path":"/s.json"}"#, "blue", "/work/terraform.tfstate.d/blue/terraform.tfstate"),
        (r#"{"workspace_dir":"/spaces"}"#, "blue", "/spaces/blue/terraform.tfstate"),
        (r#"{"other":"x"}"#, "default", "Terrane does not understand the backend's setting `other`"),
    ] {
        let backend = Backend { settings: json::parse(settings).unwrap(), ..Backend::default() };
        let location = backend.local_file(&AbsPath::new("/work").unwrap(), workspace);
        assert_eq!(location.map_or_else(|error| error.to_string(), |location| location.to_string()), expected);
    }
}

#[test]
fn only_a_missing_file_is_no_state() {
    let temporary = tempfile::tempdir().unwrap();
    let dir = AbsPath::new(temporary.path()).unwrap();
    let place = Place { working_dir: &dir, workspace: "default", client: &cloud::Client::new([].into()) };
    let read = || Backend::default().store(place).unwrap().read();
    assert!(read().unwrap().is_none());
    std::fs::create_dir(dir.join("terraform.tfstate")).unwrap();
    assert!(read().is_err());
}
