"""The messages that describe schemas: `google/protobuf/descriptor.proto`."""

from __future__ import annotations

from ..base import Message, message
from ..schema.declare import field
from ..schema.enums import ClosedEnum
from ..schema.kinds import Int32, Int64, UInt64


class Edition(ClosedEnum, name="google.protobuf.Edition"):
    """A version of the language, in order of age."""

    EDITION_UNKNOWN = 0
    EDITION_LEGACY = 900
    EDITION_PROTO2 = 998
    EDITION_PROTO3 = 999
    EDITION_2023 = 1000
    EDITION_2024 = 1001
    EDITION_2026 = 1002
    EDITION_UNSTABLE = 9999
    EDITION_1_TEST_ONLY = 1
    EDITION_2_TEST_ONLY = 2
    EDITION_99997_TEST_ONLY = 99997
    EDITION_99998_TEST_ONLY = 99998
    EDITION_99999_TEST_ONLY = 99999
    EDITION_MAX = 2147483647


class SymbolVisibility(ClosedEnum, name="google.protobuf.SymbolVisibility"):
    """Whether other files may use a type."""

    VISIBILITY_UNSET = 0
    VISIBILITY_LOCAL = 1
    VISIBILITY_EXPORT = 2


@message("google.protobuf.FileDescriptorSet", extensions=[range(536000000, 536000001)])
class FileDescriptorSet(Message):
    """Files, each after those that it imports."""

    file: list[FileDescriptorProto] = field(1)


@message("google.protobuf.FileDescriptorProto")
class FileDescriptorProto(Message):
    """One `.proto` file."""

    name: str | None = field(1)
    package: str | None = field(2)
    dependency: list[str] = field(3)
    public_dependency: list[Int32] = field(10, packed=False)
    weak_dependency: list[Int32] = field(11, packed=False)
    option_dependency: list[str] = field(15)
    message_type: list[DescriptorProto] = field(4)
    enum_type: list[EnumDescriptorProto] = field(5)
    service: list[ServiceDescriptorProto] = field(6)
    extension: list[FieldDescriptorProto] = field(7)
    options: FileOptions | None = field(8)
    source_code_info: SourceCodeInfo | None = field(9)
    syntax: str | None = field(12)
    edition: Edition | None = field(14)


@message("google.protobuf.DescriptorProto")
class DescriptorProto(Message):
    """A message type."""

    @message("google.protobuf.DescriptorProto.ExtensionRange")
    class ExtensionRange(Message):
        """Numbers left to extensions. `end` is excluded."""

        start: Int32 | None = field(1)
        end: Int32 | None = field(2)
        options: ExtensionRangeOptions | None = field(3)

    @message("google.protobuf.DescriptorProto.ReservedRange")
    class ReservedRange(Message):
        """Numbers that no field may use. `end` is excluded."""

        start: Int32 | None = field(1)
        end: Int32 | None = field(2)

    name: str | None = field(1)
    extension: list[FieldDescriptorProto] = field(6)
    nested_type: list[DescriptorProto] = field(3)
    enum_type: list[EnumDescriptorProto] = field(4)
    extension_range: list[ExtensionRange] = field(5)
    oneof_decl: list[OneofDescriptorProto] = field(8)
    options: MessageOptions | None = field(7)
    reserved_range: list[ReservedRange] = field(9)
    reserved_name: list[str] = field(10)
    visibility: SymbolVisibility | None = field(11)
    field: list[FieldDescriptorProto] = field(2)  # Last, because it hides the function.


@message("google.protobuf.ExtensionRangeOptions", extensions=[range(990, 999), range(1000, 2**29)])
class ExtensionRangeOptions(Message):
    """Options of an extension range."""

    class VerificationState(ClosedEnum):
        DECLARATION = 0
        UNVERIFIED = 1

    @message("google.protobuf.ExtensionRangeOptions.Declaration")
    class Declaration(Message):
        """Claims one number of the range for a named extension."""

        number: Int32 | None = field(1)
        full_name: str | None = field(2)
        type: str | None = field(3)
        reserved: bool | None = field(5)
        repeated: bool | None = field(6)

    uninterpreted_option: list[UninterpretedOption] = field(999)
    declaration: list[Declaration] = field(2)
    features: FeatureSet | None = field(50)
    verification: VerificationState | None = field(3, default=VerificationState.UNVERIFIED)


@message("google.protobuf.FieldDescriptorProto")
class FieldDescriptorProto(Message):
    """A field or an extension."""

    class Type(ClosedEnum):
        TYPE_DOUBLE = 1
        TYPE_FLOAT = 2
        TYPE_INT64 = 3
        TYPE_UINT64 = 4
        TYPE_INT32 = 5
        TYPE_FIXED64 = 6
        TYPE_FIXED32 = 7
        TYPE_BOOL = 8
        TYPE_STRING = 9
        TYPE_GROUP = 10
        TYPE_MESSAGE = 11
        TYPE_BYTES = 12
        TYPE_UINT32 = 13
        TYPE_ENUM = 14
        TYPE_SFIXED32 = 15
        TYPE_SFIXED64 = 16
        TYPE_SINT32 = 17
        TYPE_SINT64 = 18

    class Label(ClosedEnum):
        LABEL_OPTIONAL = 1
        LABEL_REPEATED = 3
        LABEL_REQUIRED = 2

    name: str | None = field(1)
    number: Int32 | None = field(3)
    label: Label | None = field(4)
    type: Type | None = field(5)
    type_name: str | None = field(6)
    extendee: str | None = field(2)
    default_value: str | None = field(7, verify_utf8=False)
    oneof_index: Int32 | None = field(9)
    json_name: str | None = field(10)
    options: FieldOptions | None = field(8)
    proto3_optional: bool | None = field(17)


@message("google.protobuf.OneofDescriptorProto")
class OneofDescriptorProto(Message):
    """A oneof. Its members point to it by index."""

    name: str | None = field(1)
    options: OneofOptions | None = field(2)


@message("google.protobuf.EnumDescriptorProto")
class EnumDescriptorProto(Message):
    """An enum type."""

    @message("google.protobuf.EnumDescriptorProto.EnumReservedRange")
    class EnumReservedRange(Message):
        """Numbers that no value may use. `end` is included."""

        start: Int32 | None = field(1)
        end: Int32 | None = field(2)

    name: str | None = field(1)
    value: list[EnumValueDescriptorProto] = field(2)
    options: EnumOptions | None = field(3)
    reserved_range: list[EnumReservedRange] = field(4)
    reserved_name: list[str] = field(5)
    visibility: SymbolVisibility | None = field(6)


@message("google.protobuf.EnumValueDescriptorProto")
class EnumValueDescriptorProto(Message):
    """One value of an enum."""

    name: str | None = field(1)
    number: Int32 | None = field(2)
    options: EnumValueOptions | None = field(3)


@message("google.protobuf.ServiceDescriptorProto")
class ServiceDescriptorProto(Message):
    """A service."""

    name: str | None = field(1)
    method: list[MethodDescriptorProto] = field(2)
    options: ServiceOptions | None = field(3)


@message("google.protobuf.MethodDescriptorProto")
class MethodDescriptorProto(Message):
    """One call of a service."""

    name: str | None = field(1)
    input_type: str | None = field(2)
    output_type: str | None = field(3)
    options: MethodOptions | None = field(4)
    client_streaming: bool | None = field(5, default=False)
    server_streaming: bool | None = field(6, default=False)


@message("google.protobuf.FileOptions", extensions=[range(990, 999), range(1000, 2**29)])
class FileOptions(Message):
    """Options of a file."""

    class OptimizeMode(ClosedEnum):
        SPEED = 1
        CODE_SIZE = 2
        LITE_RUNTIME = 3

    java_package: str | None = field(1)
    java_outer_classname: str | None = field(8)
    java_multiple_files: bool | None = field(10, default=False)
    java_generate_equals_and_hash: bool | None = field(20)
    java_string_check_utf8: bool | None = field(27, default=False)
    optimize_for: OptimizeMode | None = field(9, default=OptimizeMode.SPEED)
    go_package: str | None = field(11)
    cc_generic_services: bool | None = field(16, default=False)
    java_generic_services: bool | None = field(17, default=False)
    py_generic_services: bool | None = field(18, default=False)
    deprecated: bool | None = field(23, default=False)
    cc_enable_arenas: bool | None = field(31, default=True)
    objc_class_prefix: str | None = field(36)
    csharp_namespace: str | None = field(37)
    swift_prefix: str | None = field(39)
    php_class_prefix: str | None = field(40)
    php_namespace: str | None = field(41)
    php_metadata_namespace: str | None = field(44)
    ruby_package: str | None = field(45)
    features: FeatureSet | None = field(50)
    uninterpreted_option: list[UninterpretedOption] = field(999)


@message("google.protobuf.MessageOptions", extensions=[range(990, 999), range(1000, 2**29)])
class MessageOptions(Message):
    """Options of a message."""

    message_set_wire_format: bool | None = field(1, default=False)
    no_standard_descriptor_accessor: bool | None = field(2, default=False)
    deprecated: bool | None = field(3, default=False)
    map_entry: bool | None = field(7)
    deprecated_legacy_json_field_conflicts: bool | None = field(11)
    features: FeatureSet | None = field(12)
    uninterpreted_option: list[UninterpretedOption] = field(999)


@message("google.protobuf.FieldOptions", extensions=[range(990, 999), range(1000, 2**29)])
class FieldOptions(Message):
    """Options of a field."""

    class CType(ClosedEnum):
        STRING = 0
        CORD = 1
        STRING_PIECE = 2

    class JSType(ClosedEnum):
        JS_NORMAL = 0
        JS_STRING = 1
        JS_NUMBER = 2

    class OptionRetention(ClosedEnum):
        RETENTION_UNKNOWN = 0
        RETENTION_RUNTIME = 1
        RETENTION_SOURCE = 2

    class OptionTargetType(ClosedEnum):
        TARGET_TYPE_UNKNOWN = 0
        TARGET_TYPE_FILE = 1
        TARGET_TYPE_EXTENSION_RANGE = 2
        TARGET_TYPE_MESSAGE = 3
        TARGET_TYPE_FIELD = 4
        TARGET_TYPE_ONEOF = 5
        TARGET_TYPE_ENUM = 6
        TARGET_TYPE_ENUM_ENTRY = 7
        TARGET_TYPE_SERVICE = 8
        TARGET_TYPE_METHOD = 9

    @message("google.protobuf.FieldOptions.EditionDefault")
    class EditionDefault(Message):
        """A feature's default from some edition on."""

        edition: Edition | None = field(3)
        value: str | None = field(2)

    @message("google.protobuf.FieldOptions.FeatureSupport")
    class FeatureSupport(Message):
        """The editions in which an option may be used."""

        edition_introduced: Edition | None = field(1)
        edition_deprecated: Edition | None = field(2)
        deprecation_warning: str | None = field(3)
        edition_removed: Edition | None = field(4)
        removal_error: str | None = field(5)

    ctype: CType | None = field(1, default=CType.STRING)
    packed: bool | None = field(2)
    jstype: JSType | None = field(6, default=JSType.JS_NORMAL)
    lazy: bool | None = field(5, default=False)
    unverified_lazy: bool | None = field(15, default=False)
    deprecated: bool | None = field(3, default=False)
    weak: bool | None = field(10, default=False)
    debug_redact: bool | None = field(16, default=False)
    retention: OptionRetention | None = field(17)
    targets: list[OptionTargetType] = field(19, packed=False)
    edition_defaults: list[EditionDefault] = field(20)
    features: FeatureSet | None = field(21)
    feature_support: FeatureSupport | None = field(22)
    uninterpreted_option: list[UninterpretedOption] = field(999)


@message("google.protobuf.OneofOptions", extensions=[range(990, 999), range(1000, 2**29)])
class OneofOptions(Message):
    """Options of a oneof."""

    features: FeatureSet | None = field(1)
    uninterpreted_option: list[UninterpretedOption] = field(999)


@message("google.protobuf.EnumOptions", extensions=[range(990, 999), range(1000, 2**29)])
class EnumOptions(Message):
    """Options of an enum."""

    allow_alias: bool | None = field(2)
    deprecated: bool | None = field(3, default=False)
    deprecated_legacy_json_field_conflicts: bool | None = field(6)
    features: FeatureSet | None = field(7)
    uninterpreted_option: list[UninterpretedOption] = field(999)


@message("google.protobuf.EnumValueOptions", extensions=[range(990, 999), range(1000, 2**29)])
class EnumValueOptions(Message):
    """Options of an enum value."""

    deprecated: bool | None = field(1, default=False)
    features: FeatureSet | None = field(2)
    debug_redact: bool | None = field(3, default=False)
    feature_support: FieldOptions.FeatureSupport | None = field(4)
    uninterpreted_option: list[UninterpretedOption] = field(999)


@message("google.protobuf.ServiceOptions", extensions=[range(990, 999), range(1000, 2**29)])
class ServiceOptions(Message):
    """Options of a service."""

    features: FeatureSet | None = field(34)
    deprecated: bool | None = field(33, default=False)
    uninterpreted_option: list[UninterpretedOption] = field(999)


@message("google.protobuf.MethodOptions", extensions=[range(990, 999), range(1000, 2**29)])
class MethodOptions(Message):
    """Options of a method."""

    class IdempotencyLevel(ClosedEnum):
        IDEMPOTENCY_UNKNOWN = 0
        NO_SIDE_EFFECTS = 1
        IDEMPOTENT = 2

    deprecated: bool | None = field(33, default=False)
    idempotency_level: IdempotencyLevel | None = field(
        34, default=IdempotencyLevel.IDEMPOTENCY_UNKNOWN
    )
    features: FeatureSet | None = field(35)
    uninterpreted_option: list[UninterpretedOption] = field(999)


@message("google.protobuf.UninterpretedOption")
class UninterpretedOption(Message):
    """An option as written, before its name is looked up."""

    @message("google.protobuf.UninterpretedOption.NamePart")
    class NamePart(Message):
        """One dotted part of an option's name."""

        name_part: str | None = field(1, required=True)
        is_extension: bool | None = field(2, required=True)

    name: list[NamePart] = field(2)
    identifier_value: str | None = field(3)
    positive_int_value: UInt64 | None = field(4)
    negative_int_value: Int64 | None = field(5)
    double_value: float | None = field(6)
    string_value: bytes | None = field(7)
    aggregate_value: str | None = field(8)


@message(
    "google.protobuf.FeatureSet",
    extensions=[range(1000, 9995), range(9995, 10000), range(10000, 10001)],
)
class FeatureSet(Message):
    """The behaviours that editions let a schema choose."""

    class FieldPresence(ClosedEnum):
        FIELD_PRESENCE_UNKNOWN = 0
        EXPLICIT = 1
        IMPLICIT = 2
        LEGACY_REQUIRED = 3

    class EnumType(ClosedEnum):
        ENUM_TYPE_UNKNOWN = 0
        OPEN = 1
        CLOSED = 2

    class RepeatedFieldEncoding(ClosedEnum):
        REPEATED_FIELD_ENCODING_UNKNOWN = 0
        PACKED = 1
        EXPANDED = 2

    class Utf8Validation(ClosedEnum):
        UTF8_VALIDATION_UNKNOWN = 0
        VERIFY = 2
        NONE = 3

    class MessageEncoding(ClosedEnum):
        MESSAGE_ENCODING_UNKNOWN = 0
        LENGTH_PREFIXED = 1
        DELIMITED = 2

    class JsonFormat(ClosedEnum):
        JSON_FORMAT_UNKNOWN = 0
        ALLOW = 1
        LEGACY_BEST_EFFORT = 2

    class EnforceNamingStyle(ClosedEnum):
        ENFORCE_NAMING_STYLE_UNKNOWN = 0
        STYLE2024 = 1
        STYLE_LEGACY = 2
        STYLE2026 = 3

    @message("google.protobuf.FeatureSet.VisibilityFeature")
    class VisibilityFeature(Message):
        """A name space for one enum."""

        class DefaultSymbolVisibility(ClosedEnum):
            DEFAULT_SYMBOL_VISIBILITY_UNKNOWN = 0
            EXPORT_ALL = 1
            EXPORT_TOP_LEVEL = 2
            LOCAL_ALL = 3
            STRICT = 4

    @message("google.protobuf.FeatureSet.ProtoLimitsFeature")
    class ProtoLimitsFeature(Message):
        """A name space for one enum."""

        class EnforceProtoLimits(ClosedEnum):
            PROTO_LIMITS_UNKNOWN = 0
            LEGACY_NO_EXPLICIT_LIMITS = 1
            PROTO_LIMITS2026 = 2

    field_presence: FieldPresence | None = field(1)
    enum_type: EnumType | None = field(2)
    repeated_field_encoding: RepeatedFieldEncoding | None = field(3)
    utf8_validation: Utf8Validation | None = field(4)
    message_encoding: MessageEncoding | None = field(5)
    json_format: JsonFormat | None = field(6)
    enforce_naming_style: EnforceNamingStyle | None = field(7)
    default_symbol_visibility: VisibilityFeature.DefaultSymbolVisibility | None = field(8)
    enforce_proto_limits: ProtoLimitsFeature.EnforceProtoLimits | None = field(9)


@message("google.protobuf.FeatureSetDefaults")
class FeatureSetDefaults(Message):
    """Each edition's features."""

    @message("google.protobuf.FeatureSetDefaults.FeatureSetEditionDefault")
    class FeatureSetEditionDefault(Message):
        """The features of one edition."""

        edition: Edition | None = field(3)
        overridable_features: FeatureSet | None = field(4)
        fixed_features: FeatureSet | None = field(5)

    defaults: list[FeatureSetEditionDefault] = field(1)
    minimum_edition: Edition | None = field(4)
    maximum_edition: Edition | None = field(5)


@message("google.protobuf.SourceCodeInfo", extensions=[range(536000000, 536000001)])
class SourceCodeInfo(Message):
    """Positions and comments in the source file."""

    @message("google.protobuf.SourceCodeInfo.Location")
    class Location(Message):
        """The element that `path`, of field numbers and indexes, leads to."""

        path: list[Int32] = field(1)
        span: list[Int32] = field(2)
        leading_comments: str | None = field(3, verify_utf8=False)
        trailing_comments: str | None = field(4, verify_utf8=False)
        leading_detached_comments: list[str] = field(6, verify_utf8=False)

    location: list[Location] = field(1)


@message("google.protobuf.GeneratedCodeInfo")
class GeneratedCodeInfo(Message):
    """Links from generated code back to its schema."""

    @message("google.protobuf.GeneratedCodeInfo.Annotation")
    class Annotation(Message):
        """One stretch of generated code."""

        class Semantic(ClosedEnum):
            NONE = 0
            SET = 1
            ALIAS = 2

        path: list[Int32] = field(1)
        source_file: str | None = field(2)
        begin: Int32 | None = field(3)
        end: Int32 | None = field(4)
        semantic: Semantic | None = field(5)

    annotation: list[Annotation] = field(1)
