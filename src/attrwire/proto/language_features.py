"""The per-language features that edition files import. They change nothing in Python."""

from __future__ import annotations

from ..base import Message, message
from ..schema.declare import extension, field
from ..schema.enums import ClosedEnum
from .descriptor import FeatureSet


@message("pb.CppFeatures")
class CppFeatures(Message):
    """Features of the C++ generator."""

    class StringType(ClosedEnum):
        STRING_TYPE_UNKNOWN = 0
        VIEW = 1
        CORD = 2
        STRING = 3

    class RepeatedType(ClosedEnum):
        REPEATED_TYPE_UNKNOWN = 0
        LEGACY = 1
        PROXY = 2

    legacy_closed_enum: bool | None = field(1)
    string_type: StringType | None = field(2)
    enum_name_uses_string_view: bool | None = field(3)
    repeated_type: RepeatedType | None = field(4)


cpp = extension("pb.cpp", FeatureSet, 1000, CppFeatures)


@message("pb.JavaFeatures")
class JavaFeatures(Message):
    """Features of the Java generator."""

    class Utf8Validation(ClosedEnum):
        UTF8_VALIDATION_UNKNOWN = 0
        DEFAULT = 1
        VERIFY = 2

    @message("pb.JavaFeatures.NestInFileClassFeature")
    class NestInFileClassFeature(Message):
        """A name space for one enum."""

        class NestInFileClass(ClosedEnum):
            NEST_IN_FILE_CLASS_UNKNOWN = 0
            NO = 1
            YES = 2
            LEGACY = 3

    legacy_closed_enum: bool | None = field(1)
    utf8_validation: Utf8Validation | None = field(2)
    large_enum: bool | None = field(3)
    use_old_outer_classname_default: bool | None = field(4)
    nest_in_file_class: NestInFileClassFeature.NestInFileClass | None = field(5)


java = extension("pb.java", FeatureSet, 1001, JavaFeatures)


@message("pb.GoFeatures")
class GoFeatures(Message):
    """Features of the Go generator."""

    class APILevel(ClosedEnum):
        API_LEVEL_UNSPECIFIED = 0
        API_OPEN = 1
        API_HYBRID = 2
        API_OPAQUE = 3

    class StripEnumPrefix(ClosedEnum):
        STRIP_ENUM_PREFIX_UNSPECIFIED = 0
        STRIP_ENUM_PREFIX_KEEP = 1
        STRIP_ENUM_PREFIX_GENERATE_BOTH = 2
        STRIP_ENUM_PREFIX_STRIP = 3

    @message("pb.GoFeatures.OptimizeModeFeature")
    class OptimizeModeFeature(Message):
        """A name space for one enum."""

        class OptimizeMode(ClosedEnum):
            OPTIMIZE_MODE_UNSPECIFIED = 0
            SPEED = 1
            CODE_SIZE = 2

    legacy_unmarshal_json_enum: bool | None = field(1)
    api_level: APILevel | None = field(2)
    strip_enum_prefix: StripEnumPrefix | None = field(3)
    optimize_mode: OptimizeModeFeature.OptimizeMode | None = field(4)


go = extension("pb.go", FeatureSet, 1002, GoFeatures)
