"""Writes the decoder of one schema.

    decode(buf, pos, end, depth, job, m) -> m

It reads `buf[pos:end]` in place into `m`, or into a new instance if `m` is `None`. `depth` is the
number of levels still allowed. The variant for groups stops at an end-group tag instead, and
returns that tag's position too.

Fields nearly always come in number order, so the decoder tests each tag once, straight down, and
goes round again only for disorder. `pos` stays on the tag until a field claims it, and `tag` holds
its `dispatch_key`. A field reads first and checks `end` afterwards: it may look past the end of
its message, but then the whole call fails, and `decoding.locate` works out why.
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from functools import partial

from ..errors import DecodeError
from ..limits import TOO_BIG, TOO_DEEP
from ..schema import kinds
from ..schema.kinds import Kind
from ..schema.model import Field, Schema
from ..schema.values import index_step
from ..wire.packed import decode_varints, narrow, read_narrowed
from ..wire.tags import LEN, VARINT, close_group, cut_off
from ..wire.varint import PLACE_3, PLACE_4, encode_varint, read_length, read_long_varint
from . import collisions, decoding
from .decoding import ITEM_COST, Tags, dispatch_key
from .extensions import ExtensionReader
from .source import Generator, Source

_STRAIGHT = 32
"""Up to this many fields are tested one after another. More are split by range guards."""
_FANOUT = 8


class _Writer:
    """Emits one decoder, with a method for each shape of field."""

    def __init__(self, source: Source, schema: Schema, *, group: bool) -> None:
        self.source, self.schema, self.group = source, schema, group
        self.add, self.block, self.bind = source.add, source.block, source.bind
        self.tags = Tags(schema, group=group, read_extension=EXTENSION_READER.read)
        self.oneofs = [name for name, members in schema.oneofs.items() if len(members) > 1]

    def write(self) -> None:
        fields = list(self.schema.by_number.values())
        tags = self.bind(self.tags, "tags")
        with self.block("def decode(buf, pos, end, depth, job, m)"):
            self.add("if depth < 0:", f"    raise {self.refusal(TOO_DEEP)}")
            self.instance()
            # An `IndexError` here is past the end of the parent too, which will report it.
            self.add(
                "if pos >= end:",
                f"    raise {self.bind(cut_off)}(end)" if self.group else "    return m",
            )
            self.add("tag = buf[pos]")
            if any(map(collisions.is_exposed, fields)):
                self.add("unchecked = 0")
            with self.block("try"):
                with self.block("while True"):
                    self.round(fields)
                self.add(self.finish())
            with self.block(f"except {self.bind(decoding.FAULTS, 'FAULTS')} as fault"):
                self.add(f"raise {tags}.locate(fault, tag, m, pos, end) from None")

    def round(self, fields: list[Field]) -> None:
        """One pass over every tag."""
        self.fields([field for field in fields if field.number < 16])
        if long_tags := [field for field in fields if field.number >= 16]:
            self.add("if 127 < tag < 256:", "    tag += buf[pos + 1] * 128")
            self.fields(long_tags)
        with self.block(f"if tag not in {self.bind(self.tags.fields, 'known')}"):
            self.add("tag, pos = tags.read_others(buf, pos, end, depth, job, m)")
            self.add("if not tag:", "    return m, pos" if self.group else "    return m")

    def finish(self) -> str:
        """The statement for reaching `end`, which a group never should."""
        overrun = f"{self.bind(decoding.overrun)}()"
        return overrun if self.group else f"return m if pos == end else {overrun}"

    def refusal(self, reason: str) -> str:
        return f"{self.bind(DecodeError)}({reason!r}, offset=pos)"

    def spend(self, cost: object) -> None:
        self.add(f"job.memory = memory = job.memory - {cost}")
        self.add("if memory < 0:", f"    raise {self.refusal(TOO_BIG)}")

    def instance(self) -> None:
        # `taken_x` is true when oneof x may already hold a member, which the next one must clear.
        flags = "".join(f"taken_{name} = " for name in self.oneofs)
        with self.block("if m is None"):
            empty, full = self.schema.empty_size, decoding.full_size(self.schema)
            if full <= 3 * empty or self.group:
                self.spend(min(full, 2 * empty))
            else:  # A wide message pays only for the values that its bytes could hold.
                self.add(f"n = {empty} + 16 * (end - pos)")
                self.spend(f"(n if n < {full} else {full})")
            self.source.instantiate(self.schema)
            if flags:
                self.add(flags + "False")
        if flags:
            self.add("else:", f"    {flags}True")

    def fields(self, fields: list[Field], most: int = _STRAIGHT) -> None:
        if len(fields) <= most:
            for field in fields:
                self.field(field)
            return
        size = max(_FANOUT, -(-len(fields) // _FANOUT))
        for start in range(0, len(fields), size):
            part = fields[start : start + size]
            low, high = dispatch_key(part[0].number << 3), dispatch_key(part[-1].number << 3 | 7)
            with self.block(f"if tag <= {high} and tag >= {low}"):
                self.fields(part, _FANOUT)

    def field(self, field: Field) -> None:
        self.add(f"# {field.name} = {field.number}")
        if field.shape == "map":
            self.case("while", field, LEN, self.map_entry)
        elif field.shape == "list":
            if field.kind.code:  # Either form is read, whichever is declared.
                self.case("if", field, LEN, self.packed_run)
            self.case("while", field, field.kind.wire_type, self.item)
        else:
            self.case("if", field, field.kind.wire_type, self.single)

    def case(
        self, test: str, field: Field, wire_type: int, body: Callable[[Field, int], None]
    ) -> None:
        tag = field.number << 3 | wire_type
        with self.block(f"{test} tag == {dispatch_key(tag)}"):
            body(field, len(encode_varint(tag)))
            self.add("if pos >= end:", "    break" if test == "if" else f"    {self.finish()}")
            self.add("tag = buf[pos]")
            if field.number >= 16:
                self.add("if tag > 127:", "    tag += buf[pos + 1] * 128")

    # Shapes. Each starts with `pos` on a tag of `skip` bytes, and leaves it after the value.

    def single(self, field: Field, skip: int) -> None:
        def store(value: str) -> None:
            if field.oneof in self.oneofs:
                self.add(f"if taken_{field.oneof}:", f"    m.{field.attribute} = {value}")
                self.add(
                    "else:", f"    m.{field.slot} = {value}", f"    taken_{field.oneof} = True"
                )
            else:
                self.add(f"m.{field.slot} = {value}")

        self.value(field, skip, f"m.{field.slot}", store)

    def item(self, field: Field, skip: int) -> None:
        if not field.is_message:
            self.spend(ITEM_COST[field.kind.python])
        self.value(field, skip, "None", lambda value: self.add(f"m.{field.slot}.append({value})"))

    def packed_run(self, field: Field, skip: int) -> None:
        kind, items = field.kind, f"m.{field.slot}"
        self.length(skip)
        run = "buf[pos : (pos := pos + n)]"
        if kind.wire_type != VARINT:
            size = struct.calcsize(kind.code)
            self.spend(f"n * {ITEM_COST[kind.python] // size}")
            with self.block(f"if n == {size}"):
                self.add(f"{items} += {self.unpack(kind)}(buf, pos)", f"pos += {size}")
            self.add(
                "else:",
                f"    {items} += {self.bind(decoding.unpack_run)}({run}, {kind.code!r}, pos)",
            )
        elif kind.python is int and not kind.zigzag and not field.type:
            with self.block(f"if (run := {run}).isascii()"):
                self.spend("n * 8")
                self.add(f"{items} += run")
            with self.block("else"):
                self.spend("n * 20")
                self.add(f"{items} += {self.bind(decode_varints)}(run, {kind.code!r}, pos - n)")
        else:
            self.spend("n * 40")
            read = self.bind(decoding.read_converted_run)
            self.add(f"{items} += {read}({run}, {self.source.field(field)}, pos - n, job, m)")

    def map_entry(self, field: Field, skip: int) -> None:
        """Read the usual entry, a key then a value, in line. Others take the entry's decoder."""
        key, value = field.entry.fields
        self.spend(decoding.entry_cost(field))
        self.length(skip)
        self.add("entry = pos", "stop = pos + n")
        key_tag, value_tag = 8 | key.kind.wire_type, 16 | value.kind.wire_type
        with self.block(f"if n and buf[pos] == {key_tag} and stop <= end and depth"):
            self.add(f"key = {self.scalar(key, 1)}")
            with self.block(f"if pos < stop and buf[pos] == {value_tag}"):
                self.map_value(field, value)
        with self.block("if entry"):
            read, decode = self.bind(decoding.read_entry), self.source.link(DECODER, field.entry)
            self.add("pos = stop")
            self.add(f"cell = {decode}(buf, entry, stop, depth - 1, job, None)")
            self.add(f"{read}(cell, {self.source.field(field)}, job, m)", "key = cell.key")
        if collisions.is_exposed(field):
            collisions.write_check(self.source, f"m.{field.slot}", "pos")

    def map_value(self, field: Field, value: Field) -> None:
        """Store the value if it ends the entry, and clear `entry` to say so."""
        test, item = "pos == stop", f"m.{field.slot}[key]"
        if value.is_message:
            self.length(1)
            decode = self.source.link(DECODER, value.type.__schema__)
            with self.block("if pos + n == stop"):
                self.add("try:", f"    {item} = {decode}(buf, pos, stop, depth - 2, job, None)")
                with self.block(f"except {self.bind(DecodeError)} as error"):
                    self.add(f"raise error.within({self.bind(index_step)}(key)) from None")
                self.add("pos = stop", "entry = 0")
            return
        self.add(f"v = {self.scalar(value, 1)}")
        if value.type:
            members = self.members(value)
            self.add(
                f"if {test} and v in {members}:", f"    {item} = {members}[v]", "    entry = 0"
            )
        else:
            self.add(f"if {test}:", f"    {item} = v", "    entry = 0")

    # Values.

    def value(self, field: Field, skip: int, existing: str, store: Callable[[str], None]) -> None:
        """Read one value and `store` it. A sub-message is merged into `existing`."""
        if field.kind is kinds.MESSAGE:
            self.length(skip)
            decode = self.source.link(DECODER, field.type.__schema__)
            store(f"{decode}(buf, pos, (pos := pos + n), depth - 1, job, {existing})")
        elif field.kind is kinds.GROUP:
            decode = self.source.link(_GROUP_DECODER, field.type.__schema__)
            self.add(f"v, pos = {decode}(buf, pos + {skip}, end, depth - 1, job, {existing})")
            self.add(f"pos = {self.bind(close_group)}(buf, pos, {field.number})")
            store("v")
        elif field.kind is kinds.ENUM:
            self.enum(field, skip, store)
        else:
            store(self.scalar(field, skip))

    def enum(self, field: Field, skip: int, store: Callable[[str], None]) -> None:
        members = self.members(field)
        if not field.type.__schema__.closed:
            self.varint(field.kind, skip)
            unnamed = (
                f"{self.bind(decoding.unnamed_member)}({self.source.type(field)}, v, pos, job)"
            )
            store(f"{members}[v] if v in {members} else {unnamed}")
            return
        self.add(f"start = pos + {skip}")
        self.varint(field.kind, skip)
        with self.block(f"if v in {members}"):
            store(f"{members}[v]")
        tag = encode_varint(field.number << 3)
        self.add("else:", f"    {self.bind(decoding.keep_unknown)}(m, {tag!r} + buf[start:pos])")

    def members(self, field: Field) -> str:
        return self.bind(field.type.__schema__.by_number, f"members_{field.name}")

    def scalar(self, field: Field, skip: int) -> str:
        """Emit what it takes to read a scalar, and return the expression for its value."""
        kind = field.kind
        if kind.wire_type == LEN:
            self.length(skip)
            data = "buf[pos : (pos := pos + n)]"
            if kind is kinds.BYTES:
                return data
            return data + (
                ".decode()" if field.verify_utf8 else ".decode('utf-8', 'surrogateescape')"
            )
        if kind.wire_type == VARINT:
            self.varint(kind, skip)
            return "v >> 1 ^ -(v & 1)" if kind.zigzag else "v != 0" if kind is kinds.BOOL else "v"
        self.add(f"(v,) = {self.unpack(kind)}(buf, pos + {skip})")
        self.add(f"pos += {skip + struct.calcsize(kind.code)}")
        return "v"

    def unpack(self, kind: Kind) -> str:
        return self.bind(decoding.UNPACK[kind.code], f"unpack_{kind.name}")

    def varint(self, kind: Kind, skip: int) -> None:
        """An integer's first four bytes, which fit any kind, are read in line."""
        code = kind.code.upper() if kind.zigzag else kind.code
        self.add(f"v = buf[pos + {skip}]", f"pos += {skip + 1}")
        with self.block("if v > 127"):
            if kind is kinds.BOOL or kind is kinds.ENUM:  # Less code is quicker to compile.
                self.add(f"v, pos = {self.bind(read_narrowed)}(buf, pos - 1, {code!r})")
                return
            third, fourth = self.bind(PLACE_3, "PLACE_3"), self.bind(PLACE_4, "PLACE_4")
            self.add(
                "v += (byte := buf[pos]) * 128", "if byte < 128:", "    v -= 128", "    pos += 1"
            )
            self.add(
                "elif (byte := buf[pos + 1]) < 128:", f"    v += {third}[byte]", "    pos += 2"
            )
            self.add("elif (n := buf[pos + 2]) < 128:", f"    v += {third}[byte] + {fourth}[n]")
            self.add("    pos += 3")
            with self.block("else"):
                self.add(f"v, pos = {self.bind(read_long_varint)}(buf, pos + 1, v)")
                if code != "Q":
                    self.add(
                        f"if v > {kind.range[-1]}:", f"    v = {self.bind(narrow)}(v, {code!r})"
                    )

    def length(self, skip: int) -> None:
        self.add(f"n = buf[pos + {skip}]", f"pos += {skip + 1}")
        self.add("if n > 127:", f"    n, pos = {self.bind(read_length)}(buf, pos - 1)")


def _write(source: Source, schema: Schema, *, group: bool) -> None:
    _Writer(source, schema, group=group).write()


DECODER = Generator("decode", partial(_write, group=False))
_GROUP_DECODER = Generator("decode", partial(_write, group=True))
EXTENSION_READER = ExtensionReader(DECODER)
