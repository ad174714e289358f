//! The envelope of the JSON documents that users store: what kind each is, and in which version.

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::api::Value;

#[derive(Serialize)]
struct Envelope<T> {
    format: String,
    version: u32,
    #[serde(flatten)]
    content: T,
}

#[derive(Deserialize)]
struct Label {
    format: String,
    version: u32,
}

pub trait Document: Serialize + DeserializeOwned {
    /// What users call it.
    const KIND: &str;
    const VERSION: u32;

    /// Checks what serde cannot, since a stored document may have been edited.
    fn validate(&self) -> Result<()>;

    fn to_json(&self) -> Result<String> {
        let format = format!("iter_expand {}", Self::KIND);
        Ok(serde_json::to_string(&Envelope { format, version: Self::VERSION, content: self })?)
    }

    fn from_json(json: &Value) -> Result<Self> {
        let read = || {
            let Label { format, version } = serde_json::from_str(json.text()?)?;
            ensure!(format.strip_prefix("iter_expand ") == Some(Self::KIND), "its format is '{format}'");
            ensure!(
                (1..=Self::VERSION).contains(&version),
                "its version is {version}, and this release reads up to {}",
                Self::VERSION
            );
            let document: Self = serde_json::from_str(json.text()?)?;
            document.validate().map(|()| document)
        };
        read().with_context(|| format!("not a valid {}", Self::KIND))
    }
}
