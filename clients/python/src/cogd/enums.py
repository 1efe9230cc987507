"""Spells an enum's values as the command line does: GOAL_LEARN is "learn"."""

from google.protobuf.descriptor import EnumDescriptor


def _prefix(enum: EnumDescriptor) -> str:
    return str(enum.values_by_number[0].name).removesuffix("UNSPECIFIED")


def enum_word(enum: EnumDescriptor, number: int) -> str | None:
    if number == 0:
        return None
    value = enum.values_by_number.get(number)  # A newer server may know more values.
    return str(value.name).removeprefix(_prefix(enum)).lower() if value else str(number)


def enum_name(enum: EnumDescriptor, what: str, word: str) -> str:
    words = [str(enum_word(enum, value.number)) for value in enum.values if value.number]
    if word not in words:
        raise ValueError(f"{what} {word!r} is not one of {', '.join(words)}")
    return _prefix(enum) + word.upper()
