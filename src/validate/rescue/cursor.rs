//! A position in a model's text.

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub rest: &'a str,
}

impl<'a> Cursor<'a> {
    /// Steps over `token` if it comes next.
    pub(crate) fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    /// Steps over white space and then `token`, or stays put.
    pub(crate) fn token(&mut self, token: &str) -> Option<()> {
        self.rest = self.rest.trim_start().strip_prefix(token)?;
        Some(())
    }

    pub(crate) fn sees(&self, token: &str) -> bool {
        self.rest.trim_start().starts_with(token)
    }

    pub(crate) fn next_char(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    pub(crate) fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) =
            self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// The name of a tool or an argument, after any white space.
    pub(crate) fn name(&mut self) -> Option<&'a str> {
        self.take_while(char::is_whitespace);
        Some(self.take_while(|c| c.is_alphanumeric() || "_-.".contains(c)))
            .filter(|name| !name.is_empty())
    }

    /// The text up to `end`, which is stepped over too.
    pub(crate) fn until(&mut self, end: &str) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(taken)
    }

    /// Like [`Self::until`], but takes everything if `end` never comes.
    pub(crate) fn until_or_all(&mut self, end: &str) -> &'a str {
        self.until(end).unwrap_or_else(|| std::mem::take(&mut self.rest))
    }
}
