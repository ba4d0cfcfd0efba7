//! A unit that is evaluated no further than it takes to find it.

use paths::AbsPath;
use unit::{Config, Inputs, Purpose};
use value::Value;

use crate::job::{Job, Preamble};
use crate::{Arguments, Error, Runner};

impl<'a> Job<'a> {
    /// The unit with only what it takes to find its state and its working directory: no inputs, hooks or arguments.
    /// `None` when that needs other units' outputs.
    pub(crate) fn located(runner: &'a Runner<'a>, unit: &AbsPath, typed: &str) -> Result<Option<Self>, Error> {
        let preamble = Preamble::new(runner, unit, &Arguments::new(["output", "-json"]))?;
        let parts = {
            let survey = runner.repository.unit(unit, preamble.request(runner, Purpose::Survey, typed));
            let remote_state = survey.remote_state().ok();
            remote_state.and_then(|state| Some((state, survey.options().ok()?, survey.source().ok()?)))
        };
        let Some((remote_state, options, source)) = parts else { return Ok(None) };
        let origins = [
            remote_state.as_ref().map(|state| state.origin),
            Some(options.origin),
            source.as_ref().map(|source| source.origin),
        ];
        if origins.iter().flatten().any(|origin| origin.unknown.is_some()) {
            return Ok(None);
        }
        let config = Config {
            path: unit.clone(),
            locals: Value::empty_object(),
            options,
            terraform: None,
            remote_state,
            dependencies: Vec::new(),
            ordering: None,
            generate: Vec::new(),
            features: Vec::new(),
            exclude: None,
            errors: None,
            engine: None,
            inputs: Inputs::default(),
        };
        Ok(Some(Self::new(runner, config, source, preamble)))
    }
}
