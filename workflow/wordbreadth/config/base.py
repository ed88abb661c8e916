"""What options are declared with. A section is strict about its keys, and lenient about how values are typed."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, Any, Self, cast

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PositiveInt, model_validator
from pydantic.fields import FieldInfo

from wordbreadth.config.choices import MAX_PERMUTATIONS

_NULL_STRINGS = ("", "~", "null", "none", "all")
_TRUE_STRINGS = ("", "true", "yes", "on")
_FALSE_STRINGS = ("false", "no", "off", "null", "none", "~")

STUDY_COMMANDS = ("compare", "trend", "scan")
CORPUS_COMMANDS = ("check", "uses", *STUDY_COMMANDS)


@dataclass(frozen=True)
class Interface:
    """How an option appears outside the config file. By default, under its own name in every study command."""

    commands: tuple[str, ...] = STUDY_COMMANDS
    keyword: str | None = None  # in Python and on the command line, where two sections have the same key
    flag: str | None = None  # for a boolean, the flag that inverts its default
    metavar: str | None = None
    nargs: str | None = None  # without it, a list takes one value for each repetition of its flag
    extends: bool = False  # with `nargs`, a repetition of the flag adds its values
    per_corpus: bool = False  # the flag is given once, or once for each --corpus


def declare_option(default: Any, description: str, **interface: Any) -> Any:
    """Return the field of an option. `description` is its help, and `interface` has the fields of `Interface`."""
    field: Any = Field(default, description=description)
    field.metadata.append(Interface(**interface))
    return field


def get_interface(field: FieldInfo) -> Interface:
    return next((item for item in field.metadata if isinstance(item, Interface)), Interface(commands=()))


class Section(BaseModel):
    """A group of options."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    def select[Subset: Section](self, section: type[Subset], **values: Any) -> Subset:
        """Return the options that this section shares with `section`, with `values` for the others."""
        shared = {name: value for name, value in self if name in section.model_fields}
        return cast(Subset, section.model_construct(**shared | values))

    def merge(self, overrides: Section) -> Self:
        """Return a copy with the options that were explicitly set in `overrides`."""
        return self.model_copy(update={name: getattr(overrides, name) for name in overrides.model_fields_set})

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, value: Any) -> Any:
        """A string sets the first required key. `true`, or no value, takes the defaults."""
        required_names = [name for name, field in cls.model_fields.items() if field.is_required()]
        if required_names and isinstance(value, str):
            return {required_names[0]: value}
        if value is None or (isinstance(value, str | bool) and str(value).lower() in _TRUE_STRINGS):
            return {}
        return value


def parse_null(value: Any) -> Any:
    return None if isinstance(value, str) and value.lower() in _NULL_STRINGS else value


def _wrap_in_list(value: Any) -> Any:
    value = parse_null(value)
    if value is None:
        return []
    return value if isinstance(value, list | tuple) else [value]


def _parse_switch(value: Any) -> Any:
    return None if str(value).lower() in _FALSE_STRINGS else value


def require_one_of(choices: Collection[str]) -> AfterValidator:
    def check_choice(value: str) -> str:
        if value not in choices:
            raise ValueError(f"'{value}' is not one of {', '.join(choices)}")
        return value

    return AfterValidator(check_choice)


Nullable = BeforeValidator(parse_null)
OneOrMany = BeforeValidator(_wrap_in_list)
Switchable = BeforeValidator(_parse_switch)  # `false` for None

OptionalString = Annotated[str | None, Nullable]
StringList = Annotated[list[str], OneOrMany]
Limit = Annotated[PositiveInt | None, Nullable]
PermutationCount = Annotated[int, Field(gt=0, le=MAX_PERMUTATIONS)]
OptionalPermutationCount = Annotated[PermutationCount | None, Nullable]
Alpha = Annotated[float, Field(gt=0, lt=1)]
RankGaps = Annotated[list[PositiveInt], OneOrMany, AfterValidator(lambda gaps: sorted(set(gaps))), Field(min_length=1)]
