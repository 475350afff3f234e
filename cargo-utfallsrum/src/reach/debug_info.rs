//! Reads a program's basic blocks, and finds where in the sources an address of its code stands.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use addr2line::gimli::{Dwarf, EndianSlice, NativeEndian, SectionId, Unit};
use addr2line::{Context, Location};
use anyhow::Result;
use object::{Object, ObjectSection, ObjectSegment, SymbolMap, SymbolMapName};
use serde::{Deserialize, Serialize};
use utfallsrum_scan::Position;

use super::files::SourceFiles;
use super::symbol;

/// Where a machine instruction comes from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Place {
    pub(super) file: Arc<Path>,
    /// Its line or its column is 0 if the compiler does not know it.
    pub(super) position: Position,
    /// Whether the instruction is part of a closure or an `async` body.
    pub(super) in_closure: bool,
}

type Data<'a> = EndianSlice<'a, NativeEndian>;

/// A program or shared library. Its addresses are those in the file.
pub(super) struct DebugInfo<'a> {
    /// Where the file's first byte is loaded.
    pub(super) first_address: u64,
    /// Where the section of marks starts.
    pub(super) marks_address: u64,
    /// Where each basic block starts, in the order of the marks.
    pub(super) blocks: Vec<u64>,
    sorted_blocks: Vec<u64>,
    /// The code of the compilation units that name a wanted file, as sorted starts and ends.
    /// Looking an address up is slow, and pointless outside these.
    wanted_code: Vec<(u64, u64)>,
    lines: Context<Data<'a>>,
    file: object::File<'a>,
    symbols: OnceCell<SymbolMap<SymbolMapName<'a>>>,
    /// The wanted file, if any, for each name in the line tables.
    files: HashMap<String, Option<Arc<Path>>>,
}

impl<'a> DebugInfo<'a> {
    pub(super) fn parse(bytes: &'a [u8], files: &mut SourceFiles) -> Result<Self> {
        let file = object::File::parse(bytes)?;
        let section = |id: SectionId| {
            let data = file.section_by_name(id.name()).map(|found| found.data());
            let data = data.transpose()?.unwrap_or_default();
            object::Result::Ok(EndianSlice::new(data, NativeEndian))
        };
        let blocks = blocks(&file)?;
        let mut sorted_blocks = blocks.clone();
        sorted_blocks.sort_unstable();
        let dwarf = Dwarf::load(section)?;
        let wanted_code = wanted_code(&dwarf, files)?;
        let dwarf = match wanted_code.is_empty() {
            true => Dwarf::default(),
            false => dwarf,
        };
        let marks = file.section_by_name("__sancov_cntrs");
        Ok(Self {
            first_address: file.segments().map(|it| it.address()).min().unwrap_or(0),
            marks_address: marks.map_or(0, |marks| marks.address()),
            blocks,
            sorted_blocks,
            wanted_code,
            lines: Context::from_dwarf(dwarf)?,
            file,
            symbols: OnceCell::new(),
            files: HashMap::new(),
        })
    }

    /// Whether the code at an address may come from a wanted file.
    pub(super) fn may_be_wanted(&self, address: u64) -> bool {
        let next = (self.wanted_code).partition_point(|&(start, _)| start <= address);
        (self.wanted_code[..next].last()).is_some_and(|&(_, end)| address < end)
    }

    fn symbol(&self, address: u64) -> Option<&SymbolMapName<'a>> {
        let symbols = self.symbols.get_or_init(|| self.file.symbol_map());
        symbols.containing(address)
    }

    /// The mangled name of the function at an address.
    pub(super) fn function(&self, address: u64) -> &'a str {
        self.symbol(address).map_or("", SymbolMapName::name)
    }

    /// Where the function at an address starts.
    pub(super) fn function_start(&self, address: u64) -> Option<u64> {
        self.symbol(address).map(SymbolMapName::address)
    }

    /// The address of the first instruction in a block that has a line. A block may start by
    /// reloading registers, which belongs to none.
    pub(super) fn first_line_of(&self, block: usize) -> Result<u64> {
        let start = self.blocks[block];
        let next = self.sorted_blocks.partition_point(|&other| other <= start);
        let end = self.sorted_blocks.get(next).copied().unwrap_or(u64::MAX);
        let has_line = |location: &Location<'_>| location.line.is_some();
        if self
            .lines
            .find_location(start)?
            .as_ref()
            .is_none_or(has_line)
        {
            return Ok(start);
        }
        let mut rows = self.lines.find_location_range(start, end)?;
        let first = rows.find(|(_, _, location)| has_line(location));
        let is_in_function = |&at: &u64| self.function_start(at) == self.function_start(start);
        Ok(first
            .map(|(at, ..)| at)
            .filter(is_in_function)
            .unwrap_or(start))
    }

    /// Where the instruction at `address` is written, if that is in one of the wanted files.
    pub(super) fn place(&mut self, address: u64, files: &mut SourceFiles) -> Result<Option<Place>> {
        let location = self.lines.find_location(address)?;
        let found = location.and_then(|location| in_sources(&location, &mut self.files, files));
        Ok(found.and_then(|found| self.in_function(address, found)))
    }

    /// The same, and also where each function that was inlined on the way to it is called.
    pub(super) fn places(&mut self, address: u64, files: &mut SourceFiles) -> Result<Vec<Place>> {
        let mut found = Vec::new();
        let mut frames = self.lines.find_frames(address).skip_all_loads()?;
        while let Some(frame) = frames.next()? {
            found.extend((frame.location).and_then(|at| in_sources(&at, &mut self.files, files)));
        }
        let places = found.into_iter();
        Ok((places.filter_map(|found| self.in_function(address, found))).collect())
    }

    fn in_function(&self, address: u64, (file, position): (Arc<Path>, Position)) -> Option<Place> {
        let function = self.function(address);
        (!symbol::is_doctest_code(function)).then(|| Place {
            file,
            position,
            in_closure: symbol::is_closure(function),
        })
    }
}

/// The sorted address ranges of the compilation units that name a wanted file.
fn wanted_code(dwarf: &Dwarf<Data<'_>>, files: &mut SourceFiles) -> Result<Vec<(u64, u64)>> {
    let mut code = Vec::new();
    let mut headers = dwarf.units();
    while let Some(header) = headers.next()? {
        let unit = dwarf.unit(header)?;
        if names_wanted_file(dwarf, &unit, files)? {
            let mut ranges = dwarf.unit_ranges(&unit)?;
            while let Some(range) = ranges.next()? {
                code.push((range.begin, range.end));
            }
        }
    }
    code.sort_unstable();
    Ok(code)
}

fn names_wanted_file(
    dwarf: &Dwarf<Data<'_>>,
    unit: &Unit<Data<'_>>,
    files: &mut SourceFiles,
) -> Result<bool> {
    let Some(program) = &unit.line_program else {
        return Ok(false);
    };
    let text = |value| Ok::<_, anyhow::Error>(dwarf.attr_string(unit, value)?.to_string_lossy());
    for entry in program.header().file_names() {
        let name = text(entry.path_name())?;
        if files.may_want(Path::new(&*name)) {
            let folder = entry.directory(program.header()).map(text).transpose()?;
            let start = unit.comp_dir.map(|it| it.to_string_lossy());
            let parts = start.into_iter().chain(folder).chain([name]);
            if (files.wanted(PathBuf::from_iter(parts.map(String::from)))).is_some() {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn in_sources(
    location: &Location<'_>,
    known: &mut HashMap<String, Option<Arc<Path>>>,
    files: &mut SourceFiles,
) -> Option<(Arc<Path>, Position)> {
    let name = location.file?;
    if !known.contains_key(name) {
        known.insert(name.to_owned(), files.wanted(name.into()));
    }
    let position = Position {
        line: location.line.unwrap_or(0),
        column: location.column.unwrap_or(0),
    };
    Some((known[name].clone()?, position))
}

/// LLVM's table has two words for each block: its address, and flags. In a position-independent
/// program the linker may leave the address to a relocation.
fn blocks(file: &object::File<'_>) -> Result<Vec<u64>> {
    let Some(table) = file.section_by_name("__sancov_pcs") else {
        return Ok(Vec::new());
    };
    let word = if file.is_64() { 8 } else { 4 };
    let entries = table.data()?.chunks_exact(2 * word);
    let address = |entry: &[u8]| {
        let mut bytes = [0; 8];
        bytes[..word].copy_from_slice(&entry[..word]);
        u64::from_ne_bytes(bytes)
    };
    let mut blocks: Vec<u64> = entries.map(address).collect();
    for (at, relocation) in file.dynamic_relocations().into_iter().flatten() {
        let offset = at.checked_sub(table.address());
        let index = offset.and_then(|offset| usize::try_from(offset).ok());
        if let Some(block) = index.and_then(|offset| blocks.get_mut(offset / (2 * word)))
            && !relocation.has_implicit_addend()
        {
            *block = relocation.addend().cast_unsigned();
        }
    }
    Ok(blocks)
}
