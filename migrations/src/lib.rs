//! The database schema, for SQLite and PostgreSQL. A released migration is never edited; a change is a new one.

pub struct Migration {
    pub sqlite: &'static str,
    pub postgres: &'static str,
}

/// In order. A database's schema version is the number of these that it has had.
pub const MIGRATIONS: &[Migration] = &[
    Migration { sqlite: include_str!("../sqlite/0001_log.sql"), postgres: include_str!("../postgres/0001_log.sql") },
    Migration {
        sqlite: include_str!("../sqlite/0002_presence.sql"),
        postgres: include_str!("../postgres/0002_presence.sql"),
    },
    Migration {
        sqlite: include_str!("../sqlite/0003_attempts.sql"),
        postgres: include_str!("../postgres/0003_attempts.sql"),
    },
    Migration {
        sqlite: include_str!("../sqlite/0004_oauth.sql"),
        postgres: include_str!("../postgres/0004_oauth.sql"),
    },
    Migration {
        sqlite: include_str!("../sqlite/0005_cursors.sql"),
        postgres: include_str!("../postgres/0005_cursors.sql"),
    },
    Migration {
        sqlite: include_str!("../sqlite/0006_conversations.sql"),
        postgres: include_str!("../postgres/0006_conversations.sql"),
    },
    Migration {
        sqlite: include_str!("../sqlite/0007_page_views.sql"),
        postgres: include_str!("../postgres/0007_page_views.sql"),
    },
    Migration {
        sqlite: include_str!("../sqlite/0008_deliveries.sql"),
        postgres: include_str!("../postgres/0008_deliveries.sql"),
    },
    Migration {
        sqlite: include_str!("../sqlite/0009_plugins.sql"),
        postgres: include_str!("../postgres/0009_plugins.sql"),
    },
];
