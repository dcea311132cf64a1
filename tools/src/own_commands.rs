//! Commands that no tool sends: what Daybook does by itself, and what it does on the way to a person's call.

use daybook_commands::{
    Decision, connectors,
    writer::{Call, Command},
};
use daybook_domain::{Actor, ConnectorId, Refusal};

use crate::{Catalog, JsonObject};

impl Catalog {
    /// Revokes a connector, unless it is revoked already. `why` completes "because …".
    pub async fn end_connector(&self, by: Actor, id: ConnectorId, why: String) -> Result<(), Refusal> {
        self.commit(Call::by(by), move |decision| {
            connectors::end(decision, id, Some(&why));
            Ok(())
        })
        .await
    }

    /// Commits a command whose result no one waits for.
    pub(crate) async fn commit<T>(
        &self,
        call: Call,
        decide: impl Fn(&mut Decision<'_>) -> Result<T, Refusal> + Send + Sync + 'static,
    ) -> Result<(), Refusal> {
        let command = Command::new(call, move |decision| decide(decision).map(|_| JsonObject::new()));
        self.writer().execute(command).await.map(drop)
    }
}
