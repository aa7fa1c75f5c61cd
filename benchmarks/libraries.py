"""Each library's way of doing each operation.

An operation is a pair: what turns a payload into its argument, and the call that is timed. Where
user code takes part, in building and in reading, every library runs the same generated code.
"""

import copy
import dataclasses
import importlib
import io
import os
import pickle
import sys
import typing
from functools import cache

import attrwire
from attrwire import describe, set_fields
from attrwire.proto import descriptor_set

NAMES = [
    "attrwire",
    "upb",
    "Google Python",
    "protobuf-py Rust",
    "protobuf-py pure",
    "betterproto2",
    "pure-protobuf",
]
PURE_PEERS = ["Google Python", "protobuf-py pure", "betterproto2", "pure-protobuf"]


def same(payload):
    return payload


def builder(m, class_for):
    """A function that builds `m` with nested constructor calls, as a person would write them."""
    scope = {}

    def spell(field, value):
        if not field.is_message:
            scope[name := f"v{len(scope)}"] = value
            return name
        if field.shape == "map":
            return "{" + ", ".join(f"{key!r}: {call(item)}" for key, item in value.items()) + "}"
        return "[" + ", ".join(map(call, value)) + "]" if field.container else call(value)

    def call(m):
        scope[name := describe(m).full_name.replace(".", "_")] = class_for(type(m))
        return f"{name}({', '.join(f'{f.name}={spell(f, value)}' for f, value in set_fields(m))})"

    return eval(f"lambda: {call(m)}", scope)


@cache
def reader(cls, google):
    """A function that reads every field of a message, at every depth."""
    lines, pending, seen = [], [cls], set()
    while pending:
        if (schema := describe(pending.pop())) in seen:
            continue
        seen.add(schema)
        lines.append(f"def {schema.full_name.replace('.', '_')}(m):\n    pass")
        for field in schema.fields:
            visit = field.is_message and field.type.__schema__.full_name.replace(".", "_")
            pending += [field.type] if visit else []
            if field.shape == "map":
                lines.append(
                    f"    for k, v in m.{field.name}.items(): {f'{visit}(v)' if visit else 'pass'}"
                )
            elif field.shape == "list":
                lines.append(f"    for v in m.{field.name}: {f'{visit}(v)' if visit else 'pass'}")
            elif not visit:
                lines.append(f"    m.{field.name}")
            elif google:
                lines.append(f"    if m.HasField({field.name!r}): {visit}(m.{field.name})")
            else:
                lines.append(f"    if (v := m.{field.name}) is not None: {visit}(v)")
    exec("\n".join(lines), scope := {})
    return scope[describe(cls).full_name.replace(".", "_")]


def common(ours, class_for, decode, encode, google):
    """The operations that read alike in attrwire and in Google's runtime."""
    read = reader(ours, google)

    def to_builder(payload):
        return builder(ours.from_bytes(payload), class_for)

    return {
        "decode": (same, decode),
        "encode": (decode, encode),
        "construct": (to_builder, lambda build: build()),
        "build and encode": (to_builder, lambda build: encode(build())),
        "decode and read all": (same, lambda payload: read(decode(payload))),
        "==": (lambda payload: (decode(payload), decode(payload)), lambda pair: pair[0] == pair[1]),
        "copy": (decode, copy.deepcopy),
        "pickle": (decode, lambda m: pickle.loads(pickle.dumps(m))),
    }


def attrwire_operations(cls):
    from attrwire import json, text
    from attrwire.streams import delimited

    decode = cls.from_bytes

    def merge(pair):
        attrwire.merge(*pair)
        return pair[0]

    return common(cls, same, decode, cls.to_bytes, False) | {
        "merge": (lambda payload: (decode(payload), decode(payload)), merge),
        "size": (decode, attrwire.byte_size),
        "freeze": (decode, attrwire.freeze),
        "write JSON": (decode, json.dumps),
        "read JSON": (lambda payload: json.dumps(decode(payload)), lambda s: json.loads(cls, s)),
        "write text": (decode, text.dumps),
        "read text": (lambda payload: text.dumps(decode(payload)), lambda s: text.loads(cls, s)),
        "write stream": (decode, lambda ms: delimited.write(io.BytesIO(), ms)),
        "read stream": (
            lambda payload: delimited.frame(decode(payload)),
            lambda parts: sum(1 for _ in delimited.read(io.BytesIO(b"".join(parts)), cls)),
        ),
    }


def google_operations(ours):
    from google.protobuf import (
        descriptor_pb2,
        descriptor_pool,
        json_format,
        message_factory,
        proto,
        text_format,
    )

    from attrwire import json, text
    from attrwire.streams import delimited

    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(descriptor_set(ours).to_bytes()).file:
        pool.Add(file)

    @cache
    def class_for(cls):
        name = describe(cls).full_name
        found = message_factory.GetMessageClass(pool.FindMessageTypeByName(name))
        found.__module__, found.__qualname__ = __name__, f"Class{id(found)}"  # For `pickle`.
        globals()[found.__qualname__] = found
        return found

    cls = class_for(ours)
    decode = cls.FromString

    def merge(pair):
        pair[0].MergeFrom(pair[1])
        return pair[0]

    def write_stream(messages):
        out = io.BytesIO()
        return len([proto.serialize_length_prefixed(m, out) for m in messages])

    def read_stream(parts):
        source, count = io.BytesIO(b"".join(parts)), 0
        while proto.parse_length_prefixed(cls, source) is not None:
            count += 1
        return count

    return common(ours, class_for, decode, cls.SerializeToString, True) | {
        "merge": (lambda payload: (decode(payload), decode(payload)), merge),
        "size": (decode, cls.ByteSize),
        "write JSON": (decode, lambda m: json_format.MessageToJson(m, indent=None)),
        "read JSON": (
            lambda payload: json.dumps(ours.from_bytes(payload)),
            lambda s: json_format.Parse(s, cls()),
        ),
        "write text": (decode, text_format.MessageToString),
        "read text": (
            lambda payload: text.dumps(ours.from_bytes(payload)),
            lambda s: text_format.Parse(s, cls()),
        ),
        "write stream": (decode, write_stream),
        "read stream": (lambda payload: delimited.frame(ours.from_bytes(payload)), read_stream),
    }


def protobuf_py_operations(ours):
    from attrwire import json

    name = describe(ours).full_name
    if name.startswith("google."):
        module = "protobuf.wkt"
    else:
        module = (
            "buf."
            + descriptor_set(ours).file[-1].name.removesuffix(".proto").replace("/", ".")
            + "_pb"
        )
    cls = getattr(importlib.import_module(module), ours.__name__)
    return {
        "decode": (same, cls.from_binary),
        "encode": (cls.from_binary, cls.to_binary),
        "write JSON": (cls.from_binary, cls.to_json),
        "read JSON": (lambda payload: json.dumps(ours.from_bytes(payload)), cls.from_json),
    }


def betterproto_operations(ours):
    cls = getattr(
        importlib.import_module("better." + describe(ours).full_name.rpartition(".")[0]),
        ours.__name__,
    )
    return {"decode": (same, cls.parse), "encode": (cls.parse, bytes)}


def pure_protobuf_operations(ours):
    """It has no generator and no maps, so its classes are made here, with maps as lists."""
    from pure_protobuf import annotations as types
    from pure_protobuf.message import BaseMessage
    from typing_extensions import Self

    scalars = {
        "double": types.double,
        "uint32": types.uint,
        "uint64": types.uint,
        "fixed64": types.fixed64,
    }

    def declare(schema, above):
        if schema in above:
            raise TypeError("it cannot declare classes that refer to each other")
        fields = []
        for field in schema.fields:
            if field.shape == "map" or field.is_message:
                inner = field.entry if field.shape == "map" else describe(field.type)
                item = Self if inner is schema else declare(inner, [*above, schema])
            else:
                item = scalars.get(field.kind.name, field.kind.python)
            annotation = list[item] if field.container else typing.Optional[item]  # noqa: UP045
            default = dataclasses.field(default_factory=list) if field.container else None
            fields.append(
                (field.attribute, typing.Annotated[annotation, types.Field(field.number)], default)
            )
        return dataclasses.make_dataclass("Declared", fields, bases=(BaseMessage,))

    cls = declare(describe(ours), [])
    return {"decode": (same, cls.loads), "encode": (cls.loads, bytes)}


def load(name, generated):
    """Prepare this process for one library, and return what gives its operations for a class."""
    sys.path.insert(0, generated)
    os.environ["PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"] = (
        "python" if name == "Google Python" else "upb"
    )
    if name == "protobuf-py pure":
        sys.modules["protobuf_ext"] = None
    functions = [
        attrwire_operations,
        google_operations,
        google_operations,
        protobuf_py_operations,
        protobuf_py_operations,
        betterproto_operations,
        pure_protobuf_operations,
    ]
    return functions[NAMES.index(name)]
