//! Looking back, and taking back.

use daybook_commands::{
    Decision, Memo,
    history::{
        proposals, restore, revert,
        undo::{self, Direction, REDO_TOOL, UNDO_TOOL},
    },
    writer::{event_time, off_the_fast_path},
};
use daybook_domain::{
    Capability::{self, *},
    Refusal,
};
use daybook_projections::history::{
    blame, changes,
    comparison::{self, Comparison, Look},
    events, landmarks, proposals as listing,
};
use schemars::JsonSchema;
use serde::Deserialize;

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
    let compare = Tool::async_query(
        ("history_compare", READS, "Draws both sides of a difference, or of a revert or restore that is not made."),
        compare,
    );
    vec![
        list,
        diff,
        blame.of_one_document(),
        revert.heavy(),
        undo,
        redo,
        create_snapshot.additive(),
        list_snapshots,
        restore.heavy(),
        compare.for_people(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct CompareSides {
    /// In place of from and to: the drafts now, and as history_revert with these arguments would leave them.
    revert: Option<revert::Revert>,
    /// The same for restore_snapshot.
    restore: Option<restore::Restore>,
    #[serde(flatten)]
    look: Look,
}

async fn compare(
    reading: Reading,
    CompareSides { revert, restore, look }: CompareSides,
) -> Result<Comparison, Refusal> {
    let points = look.compare.from.is_some() || look.compare.to.is_some() || look.compare.proposal_id.is_some();
    if [revert.is_some(), restore.is_some(), look.event.is_some(), points].into_iter().filter(|given| *given).count()
        > 1
    {
        return Err(Refusal::invalid("Give one of `revert`, `restore`, `event`, `proposalId`, or `from` and `to`."));
    }
    let rehearse = |decide: &dyn Fn(&mut Decision<'_>) -> Result<(), Refusal>| {
        let (state, memo) = (&reading.state, Memo::default());
        let mut decision =
            Decision::new(state, reading.site.clone(), reading.rights, event_time(state), reading.url(), &memo);
        off_the_fast_path(|| decide(&mut decision)).map(|()| Some(decision.site().clone()))
    };
    let rehearsed = match (revert, restore) {
        (Some(input), _) => {
            let plan = revert::prepare(reading.past(), input).await?;
            rehearse(&|decision| revert::decide(decision, &plan).map(drop))?
        }
        (_, Some(input)) => {
            let plan = restore::prepare(reading.past(), input).await?;
            rehearse(&|decision| restore::decide(decision, &plan).map(drop))?
        }
        _ => None,
    };
    comparison::compare(reading.inquiry(), &reading.site, rehearsed.as_ref(), &reading.entries(), reading.url(), &look)
        .await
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
