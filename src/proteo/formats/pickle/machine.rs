//! The opcodes of pickle protocols 2 to 5, as `pickletools` of Python's library describes them.

use anyhow::{Context, Result, bail, ensure};

use super::heap::{Heap, Node, Object};
use crate::files::Allowance;

const CUT_SHORT: &str = "it is cut short";
const DAMAGED: &str = "it is damaged";

#[derive(Default)]
struct Machine {
    heap: Heap,
    position: usize,
    stack: Vec<Object>,
    /// The stack's height at each open mark.
    marks: Vec<usize>,
    memo: Vec<Object>,
}

/// The heap and the pickled object, which is within the limits of depth and expansion.
pub fn load(bytes: Vec<u8>) -> Result<(Heap, Object)> {
    ensure!(matches!(bytes[..], [0x80, 2..=5, ..]), "not a pickle of protocol 2 to 5");
    let mut allowance = Allowance::of_file(bytes.len() as u64);
    let mut machine = Machine { heap: Heap { bytes, ..Heap::default() }, ..Machine::default() };
    let root = machine.run().with_context(|| format!("not a pickle that can be read, at byte {}", machine.position))?;
    ensure!(
        machine.position == machine.heap.bytes.len(),
        "more data follows the pickled object; only one table can be read"
    );
    machine.heap.weigh(root, 0, &mut allowance)?;
    Ok((machine.heap, root))
}

impl Machine {
    fn run(&mut self) -> Result<Object> {
        loop {
            let object = match self.take::<1>()?[0] {
                b'G' => Object::Float(f64::from_be_bytes(self.take()?)),
                b'K' => Object::Int(self.length::<1>()? as i64),
                b'M' => Object::Int(self.length::<2>()? as i64),
                b'J' => Object::Int(i32::from_le_bytes(self.take()?).into()),
                0x8a => self.long()?,
                b'N' => Object::None,
                flag @ (0x88 | 0x89) => Object::Bool(flag == 0x88),
                0x8c => self.span::<1>(Object::Text)?,
                b'X' => self.span::<4>(Object::Text)?,
                0x8d => self.span::<8>(Object::Text)?,
                b'C' => self.span::<1>(Object::Bytes)?,
                b'B' => self.span::<4>(Object::Bytes)?,
                0x8e | 0x96 => self.span::<8>(Object::Bytes)?,
                b')' => self.tuple(self.stack.len())?,
                count @ 0x85..=0x87 => {
                    self.tuple(self.stack.len().checked_sub(usize::from(count - 0x84)).context(DAMAGED)?)?
                }
                b't' | 0x91 => self.mark().and_then(|mark| self.tuple(mark))?,
                b']' | 0x8f => self.add(Node::List(Vec::new())),
                b'}' => self.add(Node::Dict(Vec::new())),
                b'h' => self.length::<1>().and_then(|key| self.memo.get(key).copied().context(DAMAGED))?,
                b'j' => self.length::<4>().and_then(|key| self.memo.get(key).copied().context(DAMAGED))?,
                b'c' => Heap::global(&self.line()?, &self.line()?).map(|global| self.add(global))?,
                0x93 => self
                    .pop_two()
                    .and_then(|[module, name]| Heap::global(self.heap.text(module)?, self.heap.text(name)?))
                    .map(|global| self.add(global))?,
                b'R' | 0x81 => self
                    .pop_two()
                    .map(|[callee, arguments]| self.add(Node::Call { callee, arguments, state: Object::None }))?,
                b'.' => return self.stack.pop().context(DAMAGED),
                opcode => {
                    self.rearrange(opcode)?;
                    continue;
                }
            };
            self.stack.push(object);
        }
    }

    /// The opcodes that make no object.
    #[inline]
    fn rearrange(&mut self, opcode: u8) -> Result<()> {
        match opcode {
            b'(' => self.marks.push(self.stack.len()),
            0x94 => self.remember(self.memo.len())?,
            b'q' => self.length::<1>().and_then(|key| self.remember(key))?,
            b'r' => self.length::<4>().and_then(|key| self.remember(key))?,
            b'a' => self.extend(self.stack.len().saturating_sub(1))?,
            b's' => self.extend(self.stack.len().saturating_sub(2))?,
            b'e' | b'u' | 0x90 => self.mark().and_then(|mark| self.extend(mark))?,
            b'b' => {
                let given = self.stack.pop().context(DAMAGED)?;
                let Some(Node::Call { state, .. }) = self.top_node() else { bail!(DAMAGED) };
                *state = given;
            }
            b'0' => _ = self.stack.pop(),
            b'1' => self.mark().map(|mark| self.stack.truncate(mark))?,
            0x80 => _ = self.take::<1>()?,
            0x95 => _ = self.take::<8>()?,
            0x98 => {}
            0x97 => bail!("its buffers were stored apart from it"),
            _ => bail!("it has the opcode {opcode:#04x}, which a table of runs does not need"),
        }
        Ok(())
    }

    #[inline]
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let taken = *self.heap.bytes[self.position..].first_chunk().context(CUT_SHORT)?;
        self.position += N;
        Ok(taken)
    }

    fn length<const N: usize>(&mut self) -> Result<usize> {
        Ok(self.take::<N>()?.iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte)))
    }

    fn span<const N: usize>(&mut self, make: fn(usize, u32) -> Object) -> Result<Object> {
        let length = self.length::<N>()?;
        ensure!(length <= self.heap.bytes.len() - self.position, CUT_SHORT);
        self.position += length;
        Ok(make(self.position - length, length.try_into().context("a text or an array is past the limit of 4 GiB")?))
    }

    /// An integer of up to 255 bytes.
    fn long(&mut self) -> Result<Object> {
        let span = self.span::<1>(Object::Wide)?;
        let Object::Wide(start, length @ ..=8) = span else { return Ok(span) };
        let bytes = &self.heap.bytes[start..][..length as usize];
        let sign = bytes.last().map_or(0, |&last| i64::from(last as i8) >> 8);
        Ok(Object::Int(bytes.iter().rev().fold(sign, |int, &byte| int << 8 | i64::from(byte))))
    }

    fn line(&mut self) -> Result<String> {
        let rest = &self.heap.bytes[self.position..];
        let length = memchr::memchr(b'\n', rest).context(CUT_SHORT)?;
        self.position += length + 1;
        Ok(String::from_utf8_lossy(&rest[..length]).into())
    }

    fn mark(&mut self) -> Result<usize> {
        self.marks.pop().filter(|&mark| mark <= self.stack.len()).context(DAMAGED)
    }

    fn pop_two(&mut self) -> Result<[Object; 2]> {
        self.stack.pop().zip(self.stack.pop()).map(|(second, first)| [first, second]).context(DAMAGED)
    }

    fn tuple(&mut self, from: usize) -> Result<Object> {
        let tuple = Object::Tuple(self.heap.items.len(), (self.stack.len() - from).try_into()?);
        self.heap.items.extend_from_slice(&self.stack[from..]);
        self.stack.truncate(from);
        Ok(tuple)
    }

    fn add(&mut self, node: Node) -> Object {
        self.heap.nodes.push(node);
        Object::Node(self.heap.nodes.len() - 1)
    }

    fn top_node(&mut self) -> Option<&mut Node> {
        if let Object::Node(node) = *self.stack.last()? { self.heap.nodes.get_mut(node) } else { None }
    }

    /// Moves the top of the stack into the list or the dictionary below it.
    fn extend(&mut self, from: usize) -> Result<()> {
        let more = self.stack.split_off(from);
        let Some(Node::List(items) | Node::Dict(items)) = self.top_node() else { bail!(DAMAGED) };
        items.extend(more);
        Ok(())
    }

    /// Python numbers what it remembers in order.
    fn remember(&mut self, key: usize) -> Result<()> {
        ensure!(key == self.memo.len(), DAMAGED);
        self.memo.push(*self.stack.last().context(DAMAGED)?);
        Ok(())
    }
}
