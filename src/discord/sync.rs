//! One round with Discord: post what is new, and read the owner's answers.

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::client::{Client, Refusal};
use super::message::{self, NO, Posting, YES};
use super::settings::{Id, Settings};
use crate::approvals::{Notice, OwnerAnswer, RequestStore, State, Ticket};
use crate::engine::text::digest;
use crate::store::{DAY, Record, RecordStore};

/// Tells the owner that their answer has been taken.
const TAKEN: &str = "👌";

/// What a round did, by code.
#[derive(Default, Serialize)]
pub(crate) struct Round {
    /// The tallies of reviews that were posted.
    pub reviews: Vec<String>,
    pub posted: Vec<String>,
    pub approved: Vec<String>,
    pub denied: Vec<String>,
    pub pending: Vec<String>,
    /// What went wrong with single requests, which stay pending.
    pub errors: Vec<String>,
}

/// How far the posting of one request has got, so that an interrupted one goes on from there.
#[derive(Default, Serialize, Deserialize)]
struct Post {
    messages: Vec<Id>,
    has_reactions: bool,
    /// How often it had to be started afresh.
    repeats: u32,
}

impl Record for Post {
    const VERSION: u32 = 1;
}

/// The messages that [`sync`] would post. Nothing is sent or stored.
pub(crate) fn rehearse(requests: &RequestStore, settings: &Settings) -> Vec<String> {
    let profile = requests.home.profile_name();
    let notices =
        notices(requests).into_iter().map(|notice| message::notice(&notice.tally, profile));
    let requests = pending(requests).flat_map(|ticket| {
        let post = posts(requests).intact(&key(&ticket, settings)).unwrap_or_default();
        Posting::of(&ticket, profile).parts.into_iter().skip(post.messages.len())
    });
    notices.chain(requests).collect()
}

/// What was done is in `round` even if an error then ends it.
pub(crate) fn sync(
    requests: &RequestStore,
    settings: &Settings,
    client: &Client,
    round: &mut Round,
) -> Result<()> {
    let _lock = posts(requests).lock().context("another sync may be running")?;
    posts(requests).prune(31 * DAY);
    for Notice { submitted, tally } in notices(requests) {
        let key = submitted.to_string();
        client.post(&message::notice(&tally, requests.home.profile_name()), &digest(&key))?;
        requests.notices().remove(&key);
        round.reviews.push(tally);
    }
    for ticket in pending(requests) {
        let key = key(&ticket, settings);
        let post = posts(requests).intact(&key).unwrap_or_default();
        let posting = Posting::of(&ticket, requests.home.profile_name());
        let mut thread = Thread { requests, settings, client, ticket: &ticket, posting, key, post };
        match thread.advance(round) {
            Ok(Some(OwnerAnswer::Deny)) => round.denied.push(ticket.code),
            Ok(Some(_)) => round.approved.push(ticket.code),
            Ok(None) => round.pending.push(ticket.code),
            Err(error) if error.downcast_ref().is_some_and(Refusal::is_about_content) => {
                round.errors.push(format!("{}: {error}", ticket.code));
                round.pending.push(ticket.code);
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

fn posts(requests: &RequestStore) -> RecordStore<Post> {
    requests.records("posts")
}

/// A call that is asked for again gets a new message, so that an old ✅ never answers it.
fn key(ticket: &Ticket, settings: &Settings) -> String {
    format!("{} {} {}", ticket.code, ticket.asked, settings.channel)
}

fn pending(requests: &RequestStore) -> impl Iterator<Item = Ticket> {
    requests.tickets().into_iter().filter(|ticket| ticket.state(Timestamp::now()) == State::Pending)
}

fn notices(requests: &RequestStore) -> Vec<Notice> {
    let mut notices: Vec<_> = requests.notices().all().flatten().collect();
    notices.sort_by_key(|notice| notice.submitted);
    notices
}

/// One request and its messages.
struct Thread<'a> {
    requests: &'a RequestStore,
    settings: &'a Settings,
    client: &'a Client,
    ticket: &'a Ticket,
    posting: Posting,
    key: String,
    post: Post,
}

impl Thread<'_> {
    fn advance(&mut self, round: &mut Round) -> Result<Option<OwnerAnswer>> {
        let answer = self.publish(round).and_then(|message| Ok((message, self.answer(message)?)));
        match answer {
            Ok((_, None)) => return Ok(None),
            Ok((message, Some(answer))) => match self.is_as_posted() {
                Ok(true) => return self.take(answer, message),
                Ok(false) => {}
                Err(error) => only_if_deleted(error)?,
            },
            Err(error) => only_if_deleted(error)?,
        }
        self.post = Post { repeats: self.post.repeats + 1, ..Post::default() };
        self.publish(round).map(|_| None)
    }

    /// Posts whatever is still missing, and returns the message that bears the reactions.
    fn publish(&mut self, round: &mut Round) -> Result<Id> {
        let posts = posts(self.requests);
        for (index, part) in self.posting.parts.iter().enumerate().skip(self.post.messages.len()) {
            let nonce = digest(format!("{} {index} {}", self.key, self.post.repeats));
            self.post.messages.push(self.client.post(part, &nonce)?);
            posts.put(&self.key, &self.post)?;
        }
        let message = *self.post.messages.last().context("the request is empty")?;
        if !self.post.has_reactions {
            for emoji in self.posting.approvable.then_some(YES).into_iter().chain([NO]) {
                self.client.react(message, emoji)?;
            }
            self.post.has_reactions = true;
            posts.put(&self.key, &self.post)?;
            round.posted.push(self.ticket.code.clone());
        }
        Ok(message)
    }

    fn answer(&self, message: Id) -> Result<Option<OwnerAnswer>> {
        let reacted = |emoji| self.client.has_reacted(self.settings.owner, message, emoji);
        Ok(match (reacted(YES)?, reacted(NO)?) {
            (true, false) if self.posting.approvable => Some(OwnerAnswer::Once),
            (false, true) => Some(OwnerAnswer::Deny),
            _ => None,
        })
    }

    /// Whoever else holds the bot's token can edit a message, and so show the owner other words.
    fn is_as_posted(&self) -> Result<bool> {
        let edited = self.post.messages.iter().map(|&message| self.client.was_edited(message));
        Ok(!edited.collect::<Result<Vec<_>>>()?.contains(&true))
    }

    fn take(&self, answer: OwnerAnswer, message: Id) -> Result<Option<OwnerAnswer>> {
        let by = format!("discord:{}", self.settings.owner);
        self.requests.decide(self.ticket, answer, &by, Timestamp::now())?;
        // The answer stands whether or not the receipt gets through.
        let _ = self.client.react(message, TAKEN);
        Ok(Some(answer))
    }
}

fn only_if_deleted(error: anyhow::Error) -> Result<()> {
    let is_deleted = error.downcast_ref().is_some_and(Refusal::is_about_a_deleted_message);
    if is_deleted { Ok(()) } else { Err(error) }
}
