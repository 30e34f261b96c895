//! The passages' vectors. A personal collection is small enough to compare them all.

use anyhow::Result;

use super::{Fact, Index, PassageId};

/// One signed byte for each dimension: a quarter of the size, for an error in the third decimal.
#[derive(Default)]
pub(in crate::recall) struct Vector(Vec<u8>);

impl Vector {
    pub(in crate::recall) fn new(numbers: &[f32]) -> Self {
        let largest = numbers.iter().fold(f32::MIN_POSITIVE, |largest, it| it.abs().max(largest));
        Self(
            numbers
                .iter()
                .map(|it| ((it / largest * 127.0).round() as i8).cast_unsigned())
                .collect(),
        )
    }
}

fn dot(one: &[u8], other: &[u8]) -> f64 {
    let product = |(a, b): (&u8, &u8)| i32::from(a.cast_signed()) * i32::from(b.cast_signed());
    one.iter().zip(other).map(product).fold(0, i32::wrapping_add).into()
}

impl Index {
    /// The cosine between `query` and each passage that has a vector of its size.
    pub(in crate::recall) fn cosines(
        &self,
        Vector(query): &Vector,
    ) -> Result<Vec<(PassageId, f64)>> {
        let own = dot(query, query);
        let all = self.rows("SELECT passage, vector FROM vectors", [], |row| {
            let (passage, vector) = (row.get(0)?, row.get_ref(1)?.as_blob()?);
            let cosine = || dot(query, vector) / (own * dot(vector, vector)).sqrt().max(1.0);
            Ok((vector.len() == query.len()).then(|| (passage, cosine())))
        })?;
        Ok(all.into_iter().flatten().collect())
    }

    /// Forgets the vectors of any other model.
    pub(in crate::recall) fn use_model(&self, model: &str) -> Result<()> {
        if self.fact::<String>(Fact::Model)?.as_deref() == Some(model) {
            return Ok(());
        }
        let transaction = self.begin_writing()?;
        self.run("DELETE FROM vectors", [])?;
        self.set(Fact::Model, model)?;
        self.set(Fact::IsEmbedded, false)?;
        Ok(transaction.commit()?)
    }

    pub(in crate::recall) fn is_embedded_by(&self, model: &str) -> Result<bool> {
        Ok(self.fact(Fact::IsEmbedded)? == Some(true)
            && self.fact::<String>(Fact::Model)?.as_deref() == Some(model))
    }

    /// The passages that have no vector. If there are none, that is noted.
    pub(in crate::recall) fn without_vectors(&self) -> Result<Vec<PassageId>> {
        let transaction = self.begin_writing()?;
        let sql = "SELECT id FROM passages WHERE id NOT IN (SELECT passage FROM vectors)";
        let missing = self.rows(sql, [], |row| row.get(0))?;
        self.set(Fact::IsEmbedded, missing.is_empty())?;
        transaction.commit()?;
        Ok(missing)
    }

    /// What stands for a passage before the model. `None` if it has gone since.
    pub(in crate::recall) fn embeddable(&self, passage: PassageId) -> Result<Option<String>> {
        let sql = "SELECT label || char(10) || text FROM passages WHERE id = ?";
        self.row(sql, [passage], |row| row.get(0))
    }

    pub(in crate::recall) fn add_vectors(&self, vectors: &[(PassageId, Vector)]) -> Result<()> {
        let transaction = self.begin_writing()?;
        for (passage, Vector(vector)) in vectors {
            let sql = "REPLACE INTO vectors SELECT id, ? FROM passages WHERE id = ?";
            self.run(sql, (vector, passage))?;
        }
        Ok(transaction.commit()?)
    }
}
