//! Arrow IPC: the file format, which pandas and polars call Feather, and the stream format.
//!
//! Both are a series of messages. The library allocates whatever a message declares, so each length is checked first.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use arrow::buffer::Buffer;
use arrow::datatypes::Schema;
use arrow::ipc::convert::try_fb_to_schema;
use arrow::ipc::{Block, Message, MetadataVersion, root_as_footer, root_as_message};

use super::compression::Allowance;
use super::storage::Storage;
use super::stream::read_range;
use crate::api::{File, limits};

pub const FILE_MAGIC: &[u8] = b"ARROW1";
/// Stands before the length of a message.
pub const CONTINUATION: &[u8] = &[0xff; 4];

pub struct Messages {
    pub file: Arc<dyn File>,
    pub schema: Arc<Schema>,
    pub version: MetadataVersion,
    /// In the order to read them, each with its rows, or with `None` if it is a dictionary.
    pub blocks: Vec<(Block, Option<usize>)>,
}

impl Messages {
    pub fn open(storage: &Storage, path: &str) -> Result<Self> {
        let file = storage.open(path)?;
        let is_stream = bytes(&file, 0, 4).is_ok_and(|start| start == CONTINUATION);
        if is_stream { Messages::of_stream(file) } else { Messages::of_file(file) }
            .context("not an Arrow IPC file, or one cut short")
    }

    fn of_file(file: Arc<dyn File>) -> Result<Self> {
        let end = file.size() as i64 - 10;
        let tail = bytes(&file, end, 10)?;
        ensure!(tail.ends_with(FILE_MAGIC), "it does not end in ARROW1");
        let length = i64::from(i32::from_le_bytes(tail[..4].try_into()?));
        let footer = bytes(&file, end - length, length)?;
        let footer = root_as_footer(&footer).map_err(unverified)?;
        let mut blocks = Vec::new();
        for block in footer.dictionaries().into_iter().chain(footer.recordBatches()).flatten() {
            blocks.push((*block, rows(&message(&bytes(&file, block.offset(), block.metaDataLength().into())?)?)?));
        }
        let schema = Arc::new(try_fb_to_schema(footer.schema().context("it has no schema")?)?);
        Ok(Messages { file, schema, version: footer.version(), blocks })
    }

    fn of_stream(file: Arc<dyn File>) -> Result<Self> {
        let mut offset = 0;
        let mut blocks = Vec::new();
        let mut head = None;
        // Writers may leave out the mark at the end, but none does, and without it a stream may have been cut short.
        while let length @ 1.. = i32::from_le_bytes(bytes(&file, offset + 4, 4)?[..].try_into()?) {
            let framed = bytes(&file, offset, 8 + i64::from(length))?;
            let message = message(&framed)?;
            let block = Block::new(offset, framed.len().try_into()?, message.bodyLength());
            match message.header_as_schema() {
                Some(schema) => head = Some((Arc::new(try_fb_to_schema(schema)?), message.version())),
                None => blocks.push((block, rows(&message)?)),
            }
            ensure!((0..file.size() as i64).contains(&block.bodyLength()), "a message is longer than the file");
            offset += framed.len() as i64 + block.bodyLength();
        }
        ensure!(offset as u64 + 8 == file.size(), "more data follows the end of the stream");
        let (schema, version) = head.context("it has no schema")?;
        Ok(Messages { file, schema, version, blocks })
    }

    /// A message with its body, once its compressed buffers are known to unpack within the limit.
    pub fn read(&self, block: &Block) -> Result<Buffer> {
        let whole =
            bytes(&self.file, block.offset(), block.bodyLength().saturating_add(block.metaDataLength().into()))?;
        let (head, body) =
            whole.split_at_checked(block.metaDataLength() as usize).context("a message has no room for its body")?;
        let message = message(head)?;
        let table = message.header_as_record_batch().or_else(|| message.header_as_dictionary_batch()?.data());
        // The library cuts these numbers to the width of a pointer, which in a browser would hide that they are wrong.
        let is_count = |number: i64| usize::try_from(number).is_ok();
        let mut nodes = table.and_then(|table| table.nodes()).into_iter().flatten();
        ensure!(
            nodes.all(|node| is_count(node.length()) && is_count(node.null_count())),
            "a column's length is damaged"
        );
        let mut buffers = table.and_then(|table| table.buffers()).into_iter().flatten();
        let is_within =
            |start: i64, length: i64| start >= 0 && length >= 0 && start.saturating_add(length) <= body.len() as i64;
        ensure!(buffers.all(|buffer| is_within(buffer.offset(), buffer.length())), "a buffer lies outside its message");
        let mut allowance = Allowance::of_file(whole.len() as u64);
        for buffer in
            table.filter(|table| table.compression().is_some()).and_then(|table| table.buffers()).into_iter().flatten()
        {
            let declared =
                body.get(buffer.offset() as usize..).and_then(<[u8]>::first_chunk).filter(|_| buffer.length() > 0);
            allowance.spend(declared.map_or(0, |length| i64::from_le_bytes(*length).max(0) as u64))?;
        }
        Ok(whole.into())
    }
}

fn bytes(file: &Arc<dyn File>, offset: i64, length: i64) -> Result<Vec<u8>> {
    let is_within = offset >= 0 && length >= 0 && offset.saturating_add(length) as u64 <= file.size();
    ensure!(is_within, "it declares {length} bytes at {offset}, which is past its end");
    Ok(read_range(file, offset as u64..(offset + length) as u64)?)
}

fn message(framed: &[u8]) -> Result<Message<'_>> {
    let prefix = if framed.starts_with(CONTINUATION) { 8 } else { 4 };
    root_as_message(framed.get(prefix..).unwrap_or_default()).map_err(unverified)
}

fn unverified(error: impl ToString) -> anyhow::Error {
    match error.to_string() {
        cause if cause.contains("depth limit") => {
            anyhow!("columns are nested past the limit of {} levels", limits::NESTING - 4)
        }
        _ => anyhow!("its metadata is damaged"),
    }
}

fn rows(message: &Message) -> Result<Option<usize>> {
    match message.header_as_record_batch() {
        Some(table) => Ok(Some(table.length().try_into()?)),
        None if message.header_as_dictionary_batch().is_some() => Ok(None),
        None => bail!("a message is neither rows nor a dictionary"),
    }
}
