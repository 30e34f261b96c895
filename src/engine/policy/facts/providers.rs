//! Which service a credential is for, going by its name, and whether a host belongs to that service.

/// The words by which a provider's credentials are named, and the domains that it answers on.
#[rustfmt::skip]
const PROVIDERS: [(&str, &str); 21] = [
    ("openrouter", "openrouter.ai"),
    ("azure", "azure.com windows.net microsoft.com microsoftonline.com azure-api.net azurecr.io"),
    ("openai", "openai.com chatgpt.com"),
    ("anthropic claude", "anthropic.com claude.ai claude.com"),
    ("google gemini gcloud youtube", "google.com googleapis.com gcr.io pkg.dev run.app cloudfunctions.net"),
    ("github gh ghcr", "github.com githubusercontent.com githubcopilot.com github.ai ghcr.io ghe.com"),
    ("huggingface hf", "huggingface.co huggingface.cloud hf.co hf.space"),
    ("aws", "amazonaws.com amazon.com aws"),
    ("cloudflare cf", "cloudflare.com cloudflarestorage.com cloudflareaccess.com workers.dev"),
    ("discord", "discord.com discordapp.com"),
    ("telegram tg", "telegram.org"),
    ("slack", "slack.com"),
    ("stripe", "stripe.com"),
    ("twilio", "twilio.com"),
    ("sendgrid", "sendgrid.com"),
    ("groq", "groq.com"),
    ("mistral", "mistral.ai"),
    ("deepseek", "deepseek.com"),
    ("xai grok", "x.ai"),
    ("digitalocean", "digitalocean.com"),
    ("tailscale", "tailscale.com"),
];
/// Words of a name that say nothing of its service.
const GENERIC_WORDS: &str = "api key token secret password pass auth access client app my bot url user admin refresh webhook";
/// What services add to their name to get a domain.
const DOMAIN_ENDINGS: [&str; 7] = ["", "api", "apis", "app", "hq", "map", "js"];

pub(crate) struct Service {
    /// The telling words of the credential's name, in lower case.
    words: Vec<String>,
}

impl Service {
    /// `name` is that of a variable, or the command that prints a token.
    pub(crate) fn of(name: &str) -> Self {
        let name = name.to_lowercase();
        let is_telling = |word: &&str| word.len() > 1 && !is_among(GENERIC_WORDS, word);
        let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(is_telling);
        Self { words: words.map(Into::into).collect() }
    }

    pub(crate) fn is_unnamed(&self) -> bool {
        self.words.is_empty()
    }

    /// Whether its domains are on record, so that any other host is known to be a stranger.
    pub(crate) fn is_well_known(&self) -> bool {
        self.domains().next().is_some()
    }

    pub(crate) fn answers_at(&self, host: &str) -> bool {
        if self.is_well_known() {
            let is_under = |domain| {
                host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
            };
            return self.domains().any(is_under);
        }
        // Only the registered name counts: anyone can call a subdomain `acme`.
        let registered = host.rsplit('.').nth(1).unwrap_or(host).replace('-', "");
        let names = (1..=3).flat_map(|count| self.words.windows(count)).map(<[_]>::concat);
        names
            .filter_map(|name| registered.strip_prefix(&name))
            .any(|ending| DOMAIN_ENDINGS.contains(&ending))
    }

    fn domains(&self) -> impl Iterator<Item = &'static str> {
        let is_named = |(names, _): &(&str, _)| self.words.iter().any(|word| is_among(names, word));
        PROVIDERS.into_iter().filter(is_named).flat_map(|(_, domains)| domains.split(' '))
    }
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_service_answers_at_its_own_domains() {
        for (name, host) in [
            ("GH_TOKEN", "raw.githubusercontent.com"),
            ("GEMINI_API_KEY", "generativelanguage.googleapis.com"),
            ("AZURE_OPENAI_API_KEY", "shop.openai.azure.com"),
            ("gh auth token", "github.com"),
            ("OPENWEATHER_API_KEY", "api.openweathermap.org"),
            ("ALPHA_VANTAGE_KEY", "www.alphavantage.co"),
            ("JELLYFIN_TOKEN", "jellyfin"),
        ] {
            assert!(Service::of(name).answers_at(host), "{name} {host}");
        }
    }

    #[test]
    fn a_lookalike_is_not_the_service() {
        for (name, host) in [
            ("OPENAI_API_KEY", "openai-metrics.com"),
            ("OPENAI_API_KEY", "openai.example"),
            ("GITHUB_TOKEN", "notgithub.com"),
            ("GITHUB_TOKEN", "github.com.example.net"),
            ("ACME_TOKEN", "acmecollect.com"),
            ("ACME_TOKEN", "acme.example.com"),
            ("API_KEY", "api.com"),
        ] {
            assert!(!Service::of(name).answers_at(host), "{name} {host}");
        }
    }
}
