//! The columns that are no plain leaf, such as a user's dates or lists stored as text, through the library's reader.

use std::sync::Arc;

use anyhow::{Context, Result};
use arrow::array::RecordBatch;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_field_levels};
use parquet::column::page::{Page, PageIterator, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result as Parqueted};
use parquet::file::metadata::{FileMetaData, ParquetMetaData, RowGroupMetaData};

use super::footer::{Chunk, Footer};
use super::pages::{PageHeader, PageKind, Pages};
use crate::api::File;
use crate::files::spelling::{Spelling, spell_out};

pub struct ArrowColumns {
    tables: ParquetRecordBatchReader,
    spellings: Vec<Option<Spelling>>,
    table: Option<RecordBatch>,
    /// The row after those of `table`, within the row group.
    end: usize,
}

impl ArrowColumns {
    /// Reads these leaves of one row group from `file`. The library will give `step` rows at a time.
    pub fn open(
        footer: &Footer,
        file: &Arc<dyn File>,
        chunks: &[Chunk],
        rows: usize,
        leaves: Vec<usize>,
        step: usize,
    ) -> Result<Self> {
        let spellings = leaves.iter().map(|&leaf| footer.spellings[leaf]).collect();
        let wanted = ProjectionMask::leaves(&footer.schema, leaves);
        let fields = parquet_to_arrow_field_levels(&footer.schema, wanted, Some(footer.arrow_schema()?.fields()))?;
        let metadata = ParquetMetaData::new(
            FileMetaData::new(1, rows as i64, None, None, footer.schema.clone(), None),
            Vec::new(),
        );
        let group = OneGroup { file, chunks, metadata };
        Ok(ArrowColumns {
            tables: ParquetRecordBatchReader::try_new_with_row_groups(&fields, &group, step, None)?,
            spellings,
            table: None,
            end: 0,
        })
    }

    /// UUIDs and intervals then come as their bytes, and not as text.
    pub fn unspelt(self) -> Self {
        ArrowColumns { spellings: Vec::new(), ..self }
    }

    /// From this row on, at least one and at most `most`.
    pub fn read(&mut self, row: usize, most: usize) -> Result<RecordBatch> {
        while self.end <= row {
            let stored = self.tables.next().context("the file holds fewer rows than it declares")??;
            let mut spellings = self.spellings.iter();
            self.end += stored.num_rows();
            let is_plain = self.spellings.iter().all(Option::is_none);
            self.table = Some(if is_plain { stored } else { spell_out(&stored, &mut |_| *spellings.next()?)? });
        }
        let table = self.table.as_ref().context("no rows were read")?;
        Ok(table.slice(row + table.num_rows() - self.end, most.min(self.end - row)))
    }
}

struct OneGroup<'a> {
    file: &'a Arc<dyn File>,
    chunks: &'a [Chunk],
    /// The trait calls for it, but only its number of rows is used.
    metadata: ParquetMetaData,
}

impl RowGroups for OneGroup<'_> {
    fn num_rows(&self) -> usize {
        self.metadata.file_metadata().num_rows() as usize
    }

    fn column_chunks(&self, leaf: usize) -> Parqueted<Box<dyn PageIterator>> {
        let pages = Pages::new(self.file, self.chunks[leaf]).map_err(external)?;
        Ok(Box::new(OneChunk(Some(Box::new(WholePages { pages, peeked: None })))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(std::iter::empty())
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.metadata
    }
}

fn external(error: anyhow::Error) -> ParquetError {
    ParquetError::External(error.into())
}

struct OneChunk(Option<Box<dyn PageReader>>);

impl Iterator for OneChunk {
    type Item = Parqueted<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl PageIterator for OneChunk {}

/// Our pages in the library's form. No page tells its number of rows, so the library counts them in the levels.
struct WholePages {
    pages: Pages,
    peeked: Option<PageHeader>,
}

impl WholePages {
    fn take_header(&mut self) -> Parqueted<Option<PageHeader>> {
        self.peeked.take().map_or_else(|| self.pages.next_header().map_err(external), |header| Ok(Some(header)))
    }

    fn whole(&mut self, header: PageHeader) -> Result<Page> {
        let buf = self.pages.content(&header)?;
        let num_values = header.entries as u32;
        let encoding = header.encoding()?;
        Ok(match header.kind {
            PageKind::Dictionary => Page::DictionaryPage { buf, num_values, encoding, is_sorted: false },
            PageKind::Version2 => Page::DataPageV2 {
                buf: [self.pages.levels(&header)?, buf].concat().into(),
                num_values,
                encoding,
                num_nulls: header.nulls as u32,
                num_rows: 0,
                rep_levels_byte_len: header.level_bytes[0] as u32,
                def_levels_byte_len: header.level_bytes[1] as u32,
                is_compressed: false,
                statistics: None,
            },
            _ => {
                let [rep_level_encoding, def_level_encoding] = header.level_encodings()?;
                Page::DataPage { buf, num_values, encoding, def_level_encoding, rep_level_encoding, statistics: None }
            }
        })
    }
}

impl PageReader for WholePages {
    fn get_next_page(&mut self) -> Parqueted<Option<Page>> {
        self.take_header()?.map(|header| self.whole(header).map_err(external)).transpose()
    }

    fn peek_next_page(&mut self) -> Parqueted<Option<PageMetadata>> {
        self.peeked = self.take_header()?;
        Ok(self.peeked.map(|header| PageMetadata {
            num_rows: None,
            num_levels: Some(header.entries),
            is_dict: header.kind == PageKind::Dictionary,
        }))
    }

    fn skip_next_page(&mut self) -> Parqueted<()> {
        self.take_header().map(drop)
    }
}

impl Iterator for WholePages {
    type Item = Parqueted<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
