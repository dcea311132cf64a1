//! Looking back, and taking back.

use daybook_commands::history::{
    proposals, restore, revert,
    undo::{self, Direction, REDO_TOOL, UNDO_TOOL},
};
use daybook_domain::Capability::{self, *};
use daybook_projections::history::{blame, changes, events, landmarks, proposals as listing};

use crate::{Reading, Tool};

const READS: &[Capability] = &[SiteRead, ContentRead, MediaRead];
/// Any right to edit will do to ask. The check then wants the right to make each change that comes of it.
const EDITS: &[Capability] = &[
    SiteContentEdit,
    SiteStructureEdit,
    SiteStyleEdit,
    SiteCodeEdit,
    PagesEdit,
    ContentEditOwn,
    ContentEditAny,
    ContentManage,
    MediaWrite,
    SettingsWrite,
];

pub(super) fn tools() -> Vec<Tool> {
    let list = Tool::async_query(
        (
            "history_list",
            READS,
            "Lists changes, newest first, with who made each and its seq and runId for history_revert.",
        ),
        |reading: Reading, input| async move { events::list(reading.inquiry(), &input).await },
    );
    let diff = Tool::async_query(
        (
            "history_diff",
            READS,
            "Shows what differs between two points. With no arguments: what publishing would change. For what one \
             event did, compare the seq before it with its own.",
        ),
        |reading: Reading, input| async move { changes::compare(reading.inquiry(), &reading.site, &input).await },
    );
    let blame = Tool::query(
        ("history_blame", READS, "Says who last changed each element or field of a document, and when."),
        |reading, input| blame::list(&reading.site, &reading.state.access, &reading.rights, &input, reading.budget),
    );
    let revert = Tool::prepared_command(
        (
            "history_revert",
            EDITS,
            "Takes back events, a run, or what a connector did, and keeps everyone else's work. It changes drafts only, \
             so publish afterwards. Try dryRun first; the revert can itself be reverted.",
        ),
        |reading: Reading, input| async move { revert::prepare(reading.past(), input).await },
        revert::decide,
    );
    let undo = Tool::prepared_command(
        (UNDO_TOOL, EDITS, "Takes back your own last change to a draft. Call it again to go further back."),
        |reading: Reading, input| async move { undo::prepare(reading.past(), Direction::Undo, input).await },
        revert::decide,
    );
    let redo = Tool::prepared_command(
        (REDO_TOOL, EDITS, "Makes again the change that history_undo last took back."),
        |reading: Reading, input| async move { undo::prepare(reading.past(), Direction::Redo, input).await },
        revert::decide,
    );
    let create_snapshot = Tool::command(
        (
            "create_snapshot",
            EDITS,
            "Names the site as it is now, to restore later. For a picture of a page, use site_render_snapshot.",
        ),
        restore::create_snapshot,
    );
    let list_snapshots = Tool::async_query(
        (
            "list_snapshots",
            READS,
            "Lists points to restore, newest first: named snapshots, publications, and the start of each run.",
        ),
        |reading: Reading, input| async move { landmarks::list(reading.inquiry(), &input).await },
    );
    let restore = Tool::prepared_command(
        (
            "restore_snapshot",
            EDITS,
            "Puts the drafts of the site, or of one document, back as they were, dropping everyone's later edits; to \
             take back one actor's work use history_revert. What is live and records such as orders stay. It can be reverted.",
        ),
        |reading: Reading, input| async move { restore::prepare(reading.past(), input).await },
        restore::decide,
    );
    vec![list, diff, blame, revert.heavy(), undo, redo, create_snapshot.additive(), list_snapshots, restore.heavy()]
}

pub(super) fn proposal_tools() -> Vec<Tool> {
    let list = Tool::query(
        (
            "proposal_list",
            READS,
            "Lists proposals, newest first, with any conflicts. history_diff with proposalId shows one's changes.",
        ),
        |reading, input| {
            let conflicts = |proposal: &_| proposals::conflicts(&reading.state, proposal);
            listing::list(&reading.state, &reading.rights, &input, reading.budget, conflicts)
        },
    );
    let submit = Tool::prepared_command(
        (
            "proposal_submit",
            EDITS,
            "For a connector in propose mode, whose edits collect in a proposal that only it sees: marks that proposal \
             ready for review. Another edit opens it again.",
        ),
        super::previews::prepare_submit,
        super::previews::submit,
    );
    let accept = Tool::command(
        (
            "proposal_accept",
            EDITS,
            "Merges a proposal into the drafts, under your own rights. Pass the seq of the diff that you reviewed as \
             baseSeq, so that nothing added since gets in.",
        ),
        proposals::accept,
    );
    let reject = Tool::command(
        ("proposal_reject", EDITS, "Discards a proposal. A proposer can withdraw its own."),
        proposals::reject,
    );
    vec![list, submit.additive(), accept.heavy(), reject]
}
