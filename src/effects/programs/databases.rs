//! Statements that a database client is given.

use crate::effects::bash::State;
use crate::effects::lowering::{Lowering, Step};
use crate::effects::spec::Doing;
use crate::effects::value::Value;

impl Lowering<'_> {
    pub(in crate::effects) fn database(
        &mut self,
        _dialect: &Doing,
        texts: &[Value],
        _state: &State,
    ) -> Step {
        for text in texts {
            self.check_code(text);
        }
        Ok(())
    }
}
