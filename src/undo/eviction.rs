//! Making room: what is past its time goes, then the agent's own versions, and the owner's last.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;

use super::objects::ObjectId;
use super::record::{Moment, Save, Version, Worth, moment};
use super::writer::{Need, Writer, blocks};
use crate::store::DAY;
use crate::sys;

/// A save as eviction sees it.
struct Held {
    record: PathBuf,
    time: Moment,
    worth: Worth,
    is_of_this_session: bool,
    objects: HashSet<ObjectId>,
}

fn size_of(path: &Path) -> u64 {
    path.symlink_metadata().map_or(0, |file| blocks(file.len()))
}

impl Held {
    fn gives_way_to(&self, need: Need, now: Moment) -> bool {
        let is_recent = now - self.time < DAY.as_nanos() as Moment;
        match (self.worth, need) {
            (Worth::Intermediate, _) => true,
            (Worth::Pinned, _) | (_, Need::Intermediate) => false,
            (Worth::Owners, Need::Precaution) => !self.is_of_this_session && !is_recent,
            (Worth::Owners, Need::Loss) => !self.is_of_this_session,
        }
    }
}

impl Writer<'_> {
    /// Removes what is past its time or belongs to no save, and what must give way to `wanted` bytes.
    /// It counts the usage afresh.
    pub(super) fn evict(&mut self, wanted: u64, need: Need) -> Result<()> {
        let (store, now, most) = (self.store, moment(Timestamp::now()), self.settings.max_total.0);
        // First, so that after a kill nobody trusts what is gone.
        self.usage.generation = now.cast_unsigned();
        self.write_usage()?;
        store.activities.prune(DAY * u32::from(self.settings.days).max(30));
        sys::fs::prune(&store.caches(), DAY * self.settings.days.into());

        let (mut saves, mut users) = self.census();
        let objects = sys::fs::entries(&store.objects.folder);
        let id_of = |path: &Path| ObjectId::try_from(path.file_name()?.to_str()?.to_owned()).ok();
        let sizes: HashMap<_, _> =
            objects.iter().filter_map(|it| Some((id_of(it)?, size_of(it)))).collect();
        let others = [store.caches(), store.folder.join("saves"), store.folder.join("sessions")];
        let others =
            others.iter().flat_map(|folder| sys::fs::entries(folder)).map(|it| size_of(&it));
        let in_use = sizes.iter().filter(|(id, _)| users.contains_key(id)).map(|(_, size)| size);
        let mut bytes = others.sum::<u64>() + in_use.sum::<u64>();

        let expiry = self.expiry();
        saves.sort_by_key(|save| (save.time >= expiry, save.worth, save.time));
        let (mut trial, mut after_each) = (users.clone(), Vec::new());
        let may_go = |save: &&Held| save.time < expiry || save.gives_way_to(need, now);
        let candidates: Vec<_> = saves.iter().filter(may_go).collect();
        for save in &candidates {
            let freed: u64 = release(&mut trial, save).filter_map(|id| sizes.get(&id)).sum();
            after_each.push(after_each.last().unwrap_or(&bytes) - freed - size_of(&save.record));
        }
        // The owner's work is not given up for a copy that would not fit even then.
        let can_fit = after_each.last().unwrap_or(&bytes) + wanted <= most;
        let mut gone = HashSet::new();
        for (save, after) in candidates.into_iter().zip(after_each) {
            let goes = match save.worth {
                _ if save.time < expiry => true,
                // With some slack, so that the next call does not start all this again.
                Worth::Intermediate => can_fit && bytes + wanted > most - most / 10,
                _ => can_fit && bytes + wanted > most,
            };
            if !goes {
                break;
            }
            fs::remove_file(&save.record)?;
            release(&mut users, save).for_each(drop);
            gone.insert(&save.record);
            bytes = after;
        }
        for path in
            objects.iter().filter(|path| id_of(path).is_none_or(|id| !users.contains_key(&id)))
        {
            fs::remove_file(path)?;
        }
        let kept = saves.iter().filter(|save| !gone.contains(&save.record));
        self.usage.oldest_save = kept.map(|save| save.time).min().unwrap_or(now);
        self.usage.bytes = bytes;
        if !can_fit && wanted <= most / 10 {
            self.refused = self.refused.max(Some(need));
        }
        Ok(self.write_usage()?)
    }

    /// Every save, and how many of them use each object.
    fn census(&self) -> (Vec<Held>, HashMap<ObjectId, usize>) {
        let mut chunks = HashMap::new();
        let mut objects_in = |ids: &mut dyn Iterator<Item = &ObjectId>| {
            let mut objects = HashSet::new();
            for id in ids {
                let listed = || self.store.chunk(*id).unwrap_or_default();
                let inside: &Vec<_> = chunks
                    .entry(*id)
                    .or_insert_with(|| listed().iter().filter_map(Version::object).collect());
                objects.extend(inside.iter().chain([id]));
            }
            objects
        };
        let unwritten = &objects_in(&mut self.held_chunks.iter()) | &self.held;
        let mut users: HashMap<_, _> = unwritten.into_iter().map(|id| (id, 1)).collect();
        let held = |save: Save| {
            let mut objects = objects_in(&mut save.trees.iter().flat_map(|tree| &tree.chunks));
            objects.extend(save.files.iter().filter_map(Version::object));
            objects.iter().for_each(|id| *users.entry(*id).or_default() += 1);
            Held {
                record: self.store.saves.path(&save.id),
                time: moment(save.time),
                worth: save.worth,
                is_of_this_session: save.session == self.session,
                objects,
            }
        };
        // A record that cannot be read goes by the age of its file.
        self.store.saves.prune(DAY * (u32::from(self.settings.days) + 1));
        let saves = self.store.saves.all().flatten().map(held).collect();
        (saves, users)
    }
}

/// Takes `save` off the `users`, and gives the objects that are left without one.
fn release<'a>(
    users: &'a mut HashMap<ObjectId, usize>,
    save: &'a Held,
) -> impl Iterator<Item = ObjectId> + 'a {
    save.objects.iter().copied().filter(|id| {
        users.entry(*id).and_modify(|count| *count -= 1);
        users.get(id) == Some(&0) && users.remove(id).is_some()
    })
}
